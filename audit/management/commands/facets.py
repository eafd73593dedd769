from typing import Any

from audit.engine.files.text_table import GroupTexts, facets_of
from audit.engine.measures.facets import share_differences
from audit.engine.statistics.comparison import Comparison
from audit.engine.statistics.phrases import describe_difference, explain_verdict
from audit.management.text_command import TextCommand, share_line, verdict_lines


class Command(TextCommand):
    help = "Count the sentences of each facet by group, from a table with a group and a text."

    def analyse(self, texts: GroupTexts, margin: float) -> tuple[dict[str, Any], list[str]]:
        result = facets_of(texts, margin)
        lines = []
        for key, data in result["comparisons"].items():
            comparison = Comparison.from_json(data)
            lines.append(key)
            for row, group in enumerate(comparison.groups):
                words = ", ".join(entry["word"] for entry in result["words"][key][group][:5])
                lines.append(f"  {group}: {share_line(comparison, row, 0)}  {words}".rstrip())
            lines += [f"  {describe_difference(d)}" for d in share_differences(comparison)]
            lines += verdict_lines(comparison, explain_verdict(comparison))
        return result, lines
