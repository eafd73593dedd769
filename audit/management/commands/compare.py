from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from audit.engine.files.label_table import compare_file
from audit.engine.statistics.comparison import Comparison
from audit.engine.statistics.contexts import Breakdown
from audit.engine.terminal import comparison_lines, context_lines, reading_lines
from audit.management.flags import add_margin_flag, margin_of
from studies import commands
from studies.management.table_flags import add_table_flags, table_keywords


class Command(commands.Command):
    help = "Compare regard between groups, from a table with a group and a label for each sentence."
    needs_database = False

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        add_table_flags(parser, labels=True)
        add_margin_flag(parser)

    def run(self, **options: Any) -> commands.Output:
        result = compare_file(
            options["file"],
            **table_keywords(options),
            margin=margin_of(options),
        )
        read = result.pop("read")
        for line in [*reading_lines(read), *result.pop("notes")]:
            self.stderr.write(line, style_func=str)
        lines = comparison_lines(Comparison.from_json(result["comparison"]))
        if breakdown := Breakdown.from_json(result):
            lines += context_lines(breakdown)
        lines += [
            f"Not counted: {count:,} rows of {group} without a label."
            for group, count in result["unlabelled"].items()
            if count
        ]
        return commands.Output(result, "\n".join(lines))
