from typing import Any

from audit.facets.counting import share_differences
from audit.files.texts import GroupTexts, facets_of
from audit.management.text_command import TextCommand, share_line, verdict_lines
from audit.statistics.comparison import Comparison
from audit.statistics.wording import describe_difference, explain_verdict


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
