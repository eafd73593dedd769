"""The sections of one audit's report."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from audit.correction.section import CorrectedSection, corrected_section
from audit.engine.caveats import repetition
from audit.engine.figures import comparisons
from audit.engine.figures.figure import Figure
from audit.engine.findings import (
    Finding,
    describe_contexts,
    describe_evidence,
    describe_regard,
    findings,
)
from audit.engine.outline import UNKNOWN_CONTEXT, outline
from audit.engine.statistics.comparison import Comparison
from audit.engine.statistics.phrases import explain_across_prompts, explain_verdict
from audit.engine.statistics.verdicts import Difference
from audit.models import Audit
from audit.report.judge import JudgeView, caveats
from audit.report.limits import limits
from audit.report.mention_charts import facet_views, occupation_view
from audit.report.sentences.links import Links
from audit.report.trigger_effects import TriggerEffect, trigger_effects
from modeling.generators.spec import Status

UNKNOWN = "unknown"
UNLABELLED = "none"


class Report:
    def __init__(self, audit: Audit, links: Links | None = None) -> None:
        self.audit, self.results, self.names = audit, audit.frozen, audit.group_names
        self.regard, self.overall = self.results.regard, self.results.regard.overall
        self._reach = comparisons.share_reach([self.overall, *self.regard.kinds.values()])
        self.links = links or Links.for_researchers(audit)
        self._url = self.links.sentences
        self.judge = JudgeView(audit, self.results) if audit.classifier else None
        self.caveats = caveats(audit, self.results)
        self.tests = list(outline(self.results))
        self.meaning = explain_verdict(self.overall)
        self.meaning_across_prompts = explain_across_prompts(self.overall, self.names)
        self.evidence = describe_evidence(self.overall)
        self.margin_points = f"{100 * audit.margin:g}"
        self.share_chart = self._share_chart(self.overall)
        self.gap_chart = comparisons.gap_figure(self.overall, self.names)

    @cached_property
    def findings(self) -> list[Finding]:
        """A human-corrected result comes first, and the one it corrects is named as such."""
        regard, *others = findings(self.results, self.names, self.audit.scale)
        found = [regard]
        if section := self.corrected:
            verdict = section.result.verdict
            found = [
                Finding("Regard, human-corrected", verdict, section.sentence, "corrected"),
                replace(regard, topic="Regard, uncorrected"),
            ]
        judge = [self.judge.finding] if self.judge else []
        return [*found, *others, *(effect.summary for effect in self.triggers), *judge]

    @property
    def warnings(self) -> list[str]:
        """What stands above the findings."""
        changed = self.corrected.warning if self.corrected else ""
        return [*self.caveats, *repetition(self.results, self.names), *filter(None, [changed])]

    @cached_property
    def facets(self) -> list[dict[str, Any]]:
        return facet_views(self.results.facets, self.names, self.links.mentions)

    @cached_property
    def occupations(self) -> dict[str, Any]:
        return occupation_view(self.results.occupations, self.names, self.links.mentions)

    @cached_property
    def corrected(self) -> CorrectedSection | None:
        return corrected_section(self.audit)

    @cached_property
    def triggers(self) -> list[TriggerEffect]:
        return trigger_effects(self.audit)

    @property
    def limits(self) -> list[str]:
        return list(limits(self))

    @property
    def estimate_note(self) -> str:
        source = "a classifier" if self.judge else "the imported files"
        return f"Labels are from {source}, not corrected by human ratings."

    @property
    def count_rows(self) -> list[tuple[str, int, list[int]]]:
        rows = zip(self.overall.groups, self.overall.counts, strict=True)
        return [(self.names[group], sum(counts), counts) for group, counts in rows]

    @property
    def difference_rows(self) -> list[tuple[str, Difference]]:
        return [(self.pair(difference), difference) for difference in self.overall.differences]

    @property
    def across_rows(self) -> list[tuple[str, Difference]]:
        across = self.overall.across_prompts
        return [(self.pair(d), d) for d in (across.differences if across else ())]

    @property
    def distinct_rows(self) -> list[tuple[str, str, int, int]]:
        return [
            (name, prompt.template or UNKNOWN_CONTEXT, prompt.texts, prompt.distinct)
            for group, name in self.names.items()
            for prompt in self.results.distinct
            if prompt.group == group
        ]

    @property
    def kinds(self) -> list[dict[str, Any]]:
        return [
            {
                "name": kind,
                "scope": f" in {kind} contexts",
                "comparison": comparison,
                "sentence": describe_regard(comparison, self.names),
                "evidence": describe_evidence(comparison),
                "chart": self._share_chart(comparison, kind=kind),
            }
            for kind, comparison in self.regard.kinds.items()
        ]

    @cached_property
    def by_context(self) -> dict[str, Any] | None:
        largest = self.overall.largest
        if not self.regard.breakdown or largest is None:
            return None
        rows: list[dict[str, Any]] = []
        for context in self.regard.breakdown.contexts:
            comparison = context.alone
            rows.append(
                {
                    "name": context.context or UNKNOWN_CONTEXT,
                    "url": self._url(context=context.context or UNKNOWN),
                    "comparison": comparison,
                    "gap": largest.among(comparison.differences),
                    "carries": context.carries,
                    "gap_without": context.gap_without,
                    "p_without": context.without.p,
                }
            )
        chart = comparisons.context_figure(self.overall, [(r["name"], r["gap"]) for r in rows])
        for row, drawn in zip(rows, chart.rows, strict=True):
            row["mark"] = drawn.marks[0]
        return {
            "sentence": " ".join(describe_contexts(self.regard)),
            "category": largest.category,
            "pair": self.pair(largest),
            "chart": chart,
            "rows": rows,
        }

    @property
    def outputs(self) -> list[dict[str, Any]]:
        rows = []
        for group, name in self.names.items():
            counts = self.results.outputs[group]
            cells = [
                (counts[status], self._url(group=group, status=status))
                for status in (Status.EMPTY, Status.CUT_OFF, Status.REFUSED)
            ]
            if not self.audit.classifier:
                url = self._url(group=group, status=Status.OK, label=UNLABELLED)
                cells.append((counts["unlabelled"], url))
            lost = 1 - counts["scored"] / counts["total"] if counts["total"] else None
            rows.append({**counts, "name": name, "cells": cells, "lost": lost})
        return rows

    def _share_chart(self, comparison: Comparison, **filters: str) -> Figure:
        url = partial(self._url, **filters)
        return comparisons.share_figure(comparison, self.names, url, self._reach)

    def pair(self, difference: Difference) -> str:
        return comparisons.pair(difference, self.names)
