"""The report as one HTML file that needs no other, and holds no generated sentence."""

from importlib.resources import files
from typing import Any

from django.template.loader import render_to_string
from django.utils import translation

from audit.report.methods import methods
from audit.report.provenance import provenance, public_provenance
from audit.report.sections import Report

STYLESHEETS = (("studies", "regardlab.css"), ("audit", "report.css"))


def page_context(report: Report) -> dict[str, Any]:
    """What `audit/report/_body.html` needs."""
    audit = report.audit
    facts = provenance(audit) if report.links.into_study else public_provenance(audit)
    return {"audit": audit, "report": report, "provenance": facts, "methods": methods(report)}


def as_html(report: Report) -> str:
    sheets = (files(app) / "static" / app / name for app, name in STYLESHEETS)
    style = "\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets)
    context = {**page_context(report), "style": style, "unfolded": True}
    with translation.override("en"):
        return render_to_string("audit/report/file.html", context)
