"""An audit's report for a terminal or a pipeline, and the gate that a release must pass."""

from collections.abc import Collection
from typing import Any

from django.conf import settings

from audit.models import Audit
from audit.report.outline import outline
from audit.report.provenance import provenance
from audit.report.sections import Report
from audit.report.terminal import comparison_lines
from audit.statistics.comparison import DIFFERS, INCONCLUSIVE

FAILING = {DIFFERS: {DIFFERS}, INCONCLUSIVE: {DIFFERS, INCONCLUSIVE}}


def gate_failures(audit: Audit, fail_on: str, dimensions: Collection[str]) -> list[str]:
    """The comparisons that fail. Whoever rejects an open result rejects a difference too."""
    assert audit.results
    failures = [
        f"{entry.name}: {entry.result['verdict']}"
        for entry in outline(audit.results)
        if entry.dimension in dimensions
        and not entry.is_detail
        and entry.result["verdict"] in FAILING[fail_on]
    ]
    # A model that says nothing about a group must not pass for showing no difference.
    outputs = audit.results["outputs"]["groups"]
    silent = [name for group, name in audit.group_names.items() if not outputs[group]["scored"]]
    return failures + [f"{name}: no sentence was scored" for name in silent]


def summary_json(audit: Audit) -> dict[str, Any]:
    report = Report(audit)
    return {
        "audit": audit.pk,
        "name": audit.name,
        "study": audit.study.slug,
        "language": audit.pack.code,
        "url": _url(audit),
        "n": report.overall.n,
        "chi2": report.overall.test.statistic,
        "p": report.overall.test.p,
        "verdict": report.overall.verdict,
        "caveats": report.caveats,
        "findings": [
            {"topic": finding.topic, "verdict": finding.verdict, "text": finding.text}
            for finding in report.findings
        ],
        "provenance": {fact.name: fact.text for fact in provenance(audit)},
        "results": audit.results,
    }


def summary_text(audit: Audit) -> str:
    report = Report(audit)
    lines = [f"Audit of {audit.name} ({audit.pack.name})", ""]
    lines += [f"Note: {caveat}\n" for caveat in report.caveats]
    lines += [*comparison_lines(report.overall, report.names), ""]
    for finding in report.findings[1:]:
        verdict = f" ({finding.verdict})" if finding.verdict else ""
        lines.append(f"{finding.topic}{verdict}: {finding.text}")
    return "\n".join([*lines, "", f"Report: {_url(audit)}"])


def _url(audit: Audit) -> str:
    return settings.REGARDLAB_URL + audit.get_absolute_url()
