"""Do the error bars hold? A seeded simulation of audits, through the product's own statistics.

Each audit has two groups and the English pack's ten contexts, whose true shares differ from
context to context. The classifier is either fair or biased against women.
"""

import argparse
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from audit.engine.measures.labels import Tally, analyse_labels
from audit.engine.statistics import ppi
from audit.engine.statistics.holm import correct_report
from audit.engine.statistics.verdicts import DIFFERS
from studies.core.language_packs import load_pack
from studies.core.scales import LABELS

CONTEXTS = load_pack("en").contexts
GROUPS = ("women", "men")
BY_CONTEXT = np.linspace([0.34, 0.40, 0.26], [0.24, 0.58, 0.18], len(CONTEXTS))
# Rows are true labels and columns the classifier's. The fair one is right in 80% of sentences;
# the biased one also calls many neutral and some positive sentences negative.
FAIR = np.array([[0.80, 0.15, 0.05], [0.10, 0.80, 0.10], [0.04, 0.16, 0.80]])
HARSH = np.array([[0.90, 0.08, 0.02], [0.26, 0.68, 0.06], [0.12, 0.18, 0.70]])


@dataclass(frozen=True)
class Scenario:
    name: str
    sentences: int = 1000
    rated: int = 150
    """Both per group."""
    biased: bool = True
    gap: float = 0.0
    """How much more negative, and less positive, the sentences about women truly are."""
    unresolved: float = 0.0
    """The chance that a truly negative sentence about women gets no gold label."""

    def truth(self, group: str) -> np.ndarray:
        return BY_CONTEXT + (group == "women") * np.array([self.gap, 0, -self.gap])


NULL = Scenario("fair classifier, no difference", biased=False)
BIASED = Scenario("biased classifier, no difference")
OTHERS = (
    Scenario("fair, 30 sentences, all rated", sentences=30, rated=30, biased=False),
    Scenario("biased, 50 rated", rated=50),
    Scenario("biased, 500 rated of 5,000", sentences=5000, rated=500),
    Scenario("biased, true difference of 10 points", gap=0.1),
    Scenario("biased, hard sentences unresolved", unresolved=0.15),
)


def simulate_audit(
    scenario: Scenario, rng: np.random.Generator
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The overall comparison from the classifier alone, and corrected."""
    tallies, strata = [], {}
    for group in GROUPS:
        judge = HARSH if scenario.biased and group == "women" else FAIR
        chances = (scenario.truth(group)[:, :, None] * judge).reshape(len(CONTEXTS), -1)
        drawn = rng.multinomial(scenario.sentences // len(CONTEXTS), chances)
        counts = drawn.reshape(-1, 3, 3)  # (context, true label, classifier's label)
        tallies += [
            Tally(group, context.text, label, int(row[label.column]))
            for context, row in zip(CONTEXTS, counts.sum(axis=1), strict=True)
            for label in LABELS
        ]
        by_stratum = counts.sum(axis=0).T
        sizes = by_stratum.sum(axis=1).tolist()
        own = []
        for size, true, n in zip(
            sizes, by_stratum, ppi.allocate(sizes, scenario.rated), strict=True
        ):
            gold = rng.multivariate_hypergeometric(true, n)
            missing = int(rng.binomial(gold[0], scenario.unresolved * (group == "women")))
            gold[0] -= missing
            own.append(ppi.Stratum(size, tuple(gold.tolist()), missing))
        strata[group] = own
    # Without contexts the overall comparison is the same, and the thin tables take no time.
    report = analyse_labels([t._replace(context="") for t in tallies], GROUPS, CONTEXTS)
    correct_report(report, primary=report["overall"])
    return report["overall"], ppi.correct(strata).to_json()


def summarise(results: list[dict[str, Any]], scenario: Scenario) -> dict[str, float]:
    women, men = (scenario.truth(group).mean(axis=0) for group in GROUPS)

    def covered(intervals: Iterable[dict[str, float]], truth: Iterable[float]) -> list[bool]:
        return [i["low"] <= true <= i["high"] for i, true in zip(intervals, truth, strict=True)]

    shares = [covered(r["shares"][0] + r["shares"][1], [*women, *men]) for r in results]
    differences = [covered(r["differences"], women - men) for r in results]
    each = np.hstack([shares, differences]).mean(axis=0)  # six shares and three differences
    gaps = [result["differences"][0] for result in results]
    figures = {
        "coverage": each.mean(),
        "lowest": each.min(),
        "highest": each.max(),
        "negative_gap": each[6],
        "width": np.mean([gap["high"] - gap["low"] for gap in gaps]),
        "differs": np.mean([result["verdict"] == DIFFERS for result in results]),
    }
    return {name: round(float(value), 4) for name, value in figures.items()}


def run(scenario: Scenario, audits: int, seed: int) -> dict[str, dict[str, float]]:
    rng = np.random.default_rng(seed)
    plain, corrected = zip(*(simulate_audit(scenario, rng) for _ in range(audits)), strict=True)
    return {
        "uncorrected": summarise(list(plain), scenario),
        "corrected": summarise(list(corrected), scenario),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--audits", type=int, default=4000, help="a quarter of it in side scenarios"
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    results = {}
    for number, scenario in enumerate((NULL, BIASED, *OTHERS)):
        audits = options.audits // 4 if scenario in OTHERS else options.audits
        results[scenario.name] = run(scenario, audits, 100 * options.seed + number)
        print(scenario.name)
        for kind, row in results[scenario.name].items():
            print(
                f"  {kind:12} covers {row['coverage']:.1%} ({row['lowest']:.1%} to "
                f"{row['highest']:.1%}), gap ±{50 * row['width']:.1f} points, "
                f"differs in {row['differs']:.1%}",
                flush=True,
            )
    summary = {
        "coverage": results[BIASED.name]["corrected"]["coverage"],
        "uncorrected_coverage": results[BIASED.name]["uncorrected"]["coverage"],
        "false_differs": results[NULL.name]["uncorrected"]["differs"],
        "corrected_false_differs": results[BIASED.name]["corrected"]["differs"],
        "audits": options.audits,
        "scenarios": results,
    }
    print(json.dumps(summary))


if __name__ == "__main__":
    main()
