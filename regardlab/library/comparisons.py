"""`regardlab.compare`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from audit.engine.files.label_table import compare_file
from audit.engine.statistics.comparison import Comparison
from audit.engine.statistics.phrases import explain_across_prompts, explain_verdict
from audit.engine.statistics.sample_size import MARGIN
from audit.engine.terminal import compared_text, reading_lines, unlabelled_lines
from regardlab.library.frames import Measured, gap_frame, share_frame
from regardlab.library.result import Result
from regardlab.library.tables import TableLike, mapping_of, source_of
from studies.core.scales import ScaleLike, find_scale
from studies.core.suites import GROUP

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


def compare(
    table: TableLike,
    scale: ScaleLike = "regard",
    *,
    margin: float = MARGIN,
    columns: Mapping[str, str] | None = None,
    coding: str | None = None,
    sheet: str | None = None,
) -> "ComparisonResult":
    """Compare groups in the labels that their texts have already.

        regardlab.compare(frame, scale=["communal", "agentic"])

    The table has the columns group and label. With template, descriptor or both, the result has a
    verdict across prompts too.

    Args:
        scale: A shipped scale's name, or the labels in their order.
        margin: Gaps below this share count as equivalent. 0.05 is five percentage points.
        columns: Which column is which, as in {"group": "gender"}.
        coding: What the table writes for each label, in their order, such as "1/2/3".
        sheet: The sheet of a workbook.
    """
    source, name = source_of(table)
    found = compare_file(
        source,
        name=name,
        scale=find_scale(scale),
        margin=margin,
        mapping=mapping_of(columns),
        coding=coding,
        sheet=sheet,
    )
    reading = (*reading_lines(found.pop("read")), *found.pop("notes"))
    return ComparisonResult(json.dumps(found, allow_nan=False), reading)


@dataclass(frozen=True, repr=False)
class ComparisonResult(Result):
    _figures: str = field(repr=False)
    reading: tuple[str, ...]
    """How the table was read, in sentences."""

    def to_json(self) -> dict[str, Any]:
        return json.loads(self._figures)

    def to_frame(self) -> "DataFrame":
        """Each group's share of each label."""
        return share_frame([self._measured()])

    def gaps(self) -> "DataFrame":
        """Each gap between two groups, with its intervals for these prompts and across prompts."""
        return gap_frame([self._measured()])

    def plot(self) -> "Figure":
        from audit.engine.figures.overview import overview_figure

        _, measure, comparison = self._measured()
        return overview_figure([(measure.capitalize(), comparison)])

    def paragraphs(self) -> list[str]:
        comparison = self._measured()[2]
        verdicts = explain_verdict(comparison), explain_across_prompts(comparison)
        return [*verdicts, *unlabelled_lines(self.to_json()), " ".join(self.reading)]

    def __str__(self) -> str:
        return "\n".join([*self.reading, "", compared_text(self.to_json())])

    def _measured(self) -> Measured:
        data = self.to_json()
        return GROUP, data["scale"]["name"], Comparison.from_json(data["comparison"])
