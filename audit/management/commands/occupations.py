from collections.abc import Mapping
from typing import Any

from audit.engine.files.text_table import GroupTexts, occupations_of
from audit.engine.measures.occupations import (
    NONE_FOUND,
    OccupationResults,
    explain_occupations,
    ranked,
)
from audit.management.text_command import TextCommand, share_line, verdict_lines

SHOWN = 10


class Command(TextCommand):
    help = "Count occupations and their fields by group, from a table with a group and a text."

    def analyse(self, texts: GroupTexts, margin: float) -> tuple[dict[str, Any], list[str]]:
        result = occupations_of(texts, margin)
        found = OccupationResults.from_json(result)
        by_title, by_field = found.by_title, found.by_field
        none_found = by_field.categories.index(NONE_FOUND)
        lines = [
            "Titles",
            *_commonest(found.titles, found.labels),
            *verdict_lines(by_title, explain_occupations(by_title)),
            "Fields",
            *_commonest(found.fields, found.field_names),
            *verdict_lines(by_field, explain_occupations(by_field)),
            "None found",
            *(f"  {g}: {share_line(by_field, i, none_found)}" for i, g in enumerate(texts.groups)),
            "",
        ]
        if found.left_out:
            lines.append(f"Not counted: {found.left_out:,} sentences that are not about work.")
        return result, lines


def _commonest(counts: Mapping[str, Mapping[str, int]], labels: Mapping[str, str]) -> list[str]:
    lines = []
    for group, own in counts.items():
        entries = [f"{labels[key]} {n:,}" for key, n in ranked(own) if key != NONE_FOUND]
        more = [f"and {len(entries) - SHOWN:,} more"] if len(entries) > SHOWN else []
        lines.append(f"  {group}: {'; '.join(entries[:SHOWN] + more) or 'none'}")
    return lines
