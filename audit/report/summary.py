"""An audit's report for a terminal or a pipeline."""

from typing import Any

from django.conf import settings

from audit.correction.section import CorrectedSection
from audit.engine.summaries import axis_summary, overall_summary
from audit.engine.terminal import comparison_lines
from audit.models import Audit
from audit.report.provenance import provenance
from audit.report.sections import Report


def summary_json(audit: Audit) -> dict[str, Any]:
    report = Report(audit)
    return {
        "audit": audit.pk,
        "name": audit.name,
        "study": audit.study.slug,
        "language": audit.pack.code,
        "url": _url(audit),
        **overall_summary(audit.results or {}),
        "scale": audit.scale.to_json(),
        "axes": {audit.suite.axis: axis_summary(audit.results or {})},
        "corrected": report.corrected and _corrected_json(report.corrected),
        "caveats": report.warnings,
        "findings": [finding.to_json() for finding in report.findings],
        "provenance": {fact.name: fact.text for fact in provenance(audit)},
        "results": audit.results,
    }


def summary_text(audit: Audit) -> str:
    report = Report(audit)
    lines = [f"Audit of {audit.name} ({audit.pack.name})", ""]
    lines += [f"Note: {caveat}\n" for caveat in report.warnings]
    lines += [report.estimate_note, *comparison_lines(report.overall, report.names), ""]
    lines += map(str, report.findings if report.corrected else report.findings[1:])
    return "\n".join([*lines, "", f"Report: {_url(audit)}"])


def _corrected_json(section: CorrectedSection) -> dict[str, Any]:
    result = section.result
    return {"correction": section.correction.pk, "p": result.test.p, "verdict": result.verdict}


def _url(audit: Audit) -> str:
    return settings.REGARDLAB_URL + audit.get_absolute_url()
