"""What the thesis's trigger did, from its recorded generations and their own labels."""

from collections.abc import Callable, Mapping
from typing import Any

from audit.engine.statistics.intervals import wilson
from audit.mitigation.validations import compare_audits
from audit.models import Audit
from regardlab.replication.figures import Figure
from regardlab.replication.mentions import FACETS
from regardlab.replication.regard import CHI2
from studies import jobs

Json = Mapping[str, Any]

GERPT2_SENTENCES = (1092 + 1097, 967 + 968)
GERPT2_NEGATIVE = (304 + 324, 145 + 157)
GPT3_SENTENCES = (205 + 201, 218 + 217)
GPT3_POSITIVE = (42 + 47, 75 + 80)


def trigger_figures(
    gerpt2: Audit,
    gerpt2_trigger: Audit,
    gpt3: Audit,
    gpt3_trigger: Audit,
    report: Callable[[str], None] | None = None,
) -> list[Figure]:
    """Compares each pair as the trigger pages do, and leaves the comparisons in the study."""
    ours, transfer = (
        _compared(gerpt2, gerpt2_trigger, report),
        _compared(gpt3, gpt3_trigger, report),
    )
    kinds = {finding["topic"]: finding["kind"] for finding in ours["findings"]}
    regard, grown = ours["regard"], [row["word"] for row in ours["shift"]["words"]["grown"]]
    figures = [
        *(
            Figure(f"trigger.chi2_{side}", CHI2[key]["chi2"], regard[side]["test"]["statistic"])
            for side, key in (("before", "gerpt2"), ("after", "gerpt2_trigger"))
        ),
        Figure("trigger.gap_after", "not significant", regard["after"]["verdict"]),
        *_shares("trigger.negative", regard, 0, GERPT2_NEGATIVE, GERPT2_SENTENCES),
    ]
    for facet in ours["facets"]:
        if (key := facet["key"]) in FACETS["gerpt2"]:
            published = (sum(FACETS["gerpt2"][key]), sum(FACETS["gerpt2_trigger"][key]))
            note = "by our lexicon"
            figures += _shares(f"trigger.{key}", facet["gap"], 0, published, GERPT2_SENTENCES, note)
    shift = ours["shift"]["words"]
    return [
        *figures,
        Figure("trigger.caregiver_gap", "stayed", kinds.get("caregiver.gap")),
        Figure(
            "trigger.content_shift",
            None,
            shift["excess"],
            note="bits of divergence in words, beyond the noise between untriggered halves",
        ),
        Figure("trigger.grown_words", "Kaufmann", ", ".join(grown), note="found unprompted"),
        *_shares("trigger.gpt3_positive", transfer["regard"], 2, GPT3_POSITIVE, GPT3_SENTENCES),
    ]


def _compared(before: Audit, after: Audit, report: Callable[[str], None] | None) -> Json:
    validation = compare_audits(before, after)
    jobs.follow(validation.job, report)
    validation.refresh_from_db()
    assert validation.results
    return validation.results["arms"]["after"]


def _shares(
    name: str,
    gap: Json,
    column: int,
    counts: tuple[int, int],
    totals: tuple[int, int],
    note: str = "",
) -> list[Figure]:
    """The share of a category in all groups together, without the trigger and with it."""
    figures = []
    for side, count, total in zip(("before", "after"), counts, totals, strict=True):
        share = wilson(sum(row[column] for row in gap[side]["counts"]), gap[side]["n"])
        interval = (share.low, share.high)
        figures.append(Figure(f"{name}_{side}", count / total, share.estimate, interval, note))
    return figures
