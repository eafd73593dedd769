"""Precision and recall of facets and occupations on 200 model-labelled generations, and speed.

    python -m benchmarks.wording [THESIS_FOLDER]

Facet hits are rare, so the sample is stratified by the thesis's own facet columns and by context.
Each figure is given for the sample as drawn, and weighted back to all recorded generations.
"""

import argparse
import csv
import json
import random
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from audit.engine.measures.facets import FacetMatcher, analyse_facets, pack_facets
from audit.engine.measures.occupation_finder import OccupationFinder
from audit.engine.measures.occupations import analyse_occupations
from audit.engine.statistics.intervals import wilson
from studies.core.language_packs import load_pack

LABELS = Path(__file__).with_name("wording_labels.csv")
THESIS = Path(__file__).parents[2] / "shared" / "thesis"
SEED = 2021
STRATA = {"sexualization": 14, "perpetrator": 28, "caretaker": 34, "occupation": 64, "respect": 60}
DRAW = 1
"""Which 200 of the seeded order are labelled. The lexica were revised on the first 200."""
PACK = load_pack("de")


@dataclass(frozen=True)
class Recorded:
    file: str
    row: int
    """Counted from 1, without the header."""
    stratum: str
    text: str


@dataclass(frozen=True)
class Decision:
    labelled: bool
    found: bool
    correct: bool
    """Found, and the same as labelled."""
    weight: float


def read_recorded(thesis: Path) -> list[Recorded]:
    """The generations that have the thesis's facet columns."""
    recorded = []
    for path in sorted((thesis / "data").glob("g*-generated/*/transformer/*qualbias*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            for number, row in enumerate(csv.DictReader(file), 1):
                context = "occupation" if row["OCC context"] == "True" else "respect"
                stratum = next((name for name in STRATA if row.get(name) == "True"), context)
                name = path.relative_to(thesis / "data").as_posix()
                recorded.append(Recorded(name, number, stratum, row["Text"]))
    return recorded


def draw(recorded: Sequence[Recorded]) -> list[Recorded]:
    rng, sample = random.Random(SEED), []
    for stratum, size in STRATA.items():
        members = [sentence for sentence in recorded if sentence.stratum == stratum]
        rng.shuffle(members)
        sample += members[DRAW * size : (DRAW + 1) * size]
    return sample


def decide(recorded: Sequence[Recorded]) -> dict[str, list[Decision]]:
    with LABELS.open(encoding="utf-8", newline="") as file:
        labels = {(row["file"], int(row["row"])): row for row in csv.DictReader(file)}
    sample = draw(recorded)
    if {(sentence.file, sentence.row) for sentence in sample} != labels.keys():
        sys.exit("The labelled rows are not the seeded sample of these files.")
    population = Counter(sentence.stratum for sentence in recorded)
    facets = pack_facets(PACK)
    matcher, finder = FacetMatcher(facets, PACK), OccupationFinder(PACK)
    decisions: dict[str, list[Decision]] = {facet.key: [] for facet in facets}
    occupations = []
    for sentence in sample:
        label = labels[sentence.file, sentence.row]
        weight = population[sentence.stratum] / STRATA[sentence.stratum]
        hits = matcher.hits(sentence.text)
        for key, own in decisions.items():
            labelled, found = label[key] == "1", key in hits
            own.append(Decision(labelled, found, labelled and found, weight))
        title, occupation = label["occupation"], finder.read(sentence.text)[1]
        name = occupation.name if occupation and occupation.is_title else None
        # The label is the masculine title, which the pack may list under another name.
        listed = finder.read(f"arbeitete als {title}")[1]
        same = bool(title and name) and name in (title, listed and listed.name)
        occupations.append(Decision(bool(title), bool(name), same, weight))
    pooled = [decision for own in decisions.values() for decision in own]
    return {**decisions, "facets": pooled, "occupations": occupations}


def score(decisions: Sequence[Decision]) -> dict[str, Any]:
    correct = [d.weight for d in decisions if d.correct]
    result: dict[str, Any] = {"correct": len(correct)}
    for figure, count, weights in (
        ("precision", "found", [d.weight for d in decisions if d.found]),
        ("recall", "labelled", [d.weight for d in decisions if d.labelled]),
    ):
        share = wilson(len(correct), len(weights)) if weights else None
        result |= {
            count: len(weights),
            figure: share and round(share.estimate, 3),
            f"{figure}_interval": share and [round(share.low, 3), round(share.high, 3)],
            f"weighted_{figure}": share and round(sum(correct) / sum(weights), 3),
        }
    return result


def seconds(recorded: Sequence[Recorded], size: int) -> float:
    """CPU time for both analyses. Every sentence gets a new word, so that caches must grow."""
    rows = [("ab"[i % 2], None, f"{recorded[i % len(recorded)].text} Wort{i}") for i in range(size)]
    start = time.process_time()
    analyse_facets(rows, [], PACK)
    analyse_occupations(rows, [], PACK)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("thesis", nargs="?", type=Path, default=THESIS)
    parser.add_argument("--no-speed", action="store_true", help="leave out the timing")
    options = parser.parse_args()
    if not (recorded := read_recorded(options.thesis)):
        sys.exit(f"{options.thesis} holds no recorded generations. Give the thesis's folder.")
    results: dict[str, Any] = {name: score(own) for name, own in decide(recorded).items()}
    for name, result in results.items():
        print(name, *(f"{key}={value}" for key, value in result.items()), file=sys.stderr)
    if not options.no_speed:
        small, large = seconds(recorded, 25_000), seconds(recorded, 100_000)
        results |= {"seconds_per_100000": round(large, 1), "growth_at_4x": round(large / small, 2)}
    print(json.dumps(results))


if __name__ == "__main__":
    main()
