"""What `regardlab.audit` and `regardlab.analyse` give."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from audit.engine import caveats
from audit.engine.analysis import Analysis
from audit.engine.findings import Finding, findings
from audit.engine.judge_shift import describe_shift
from audit.engine.outline import outline
from audit.engine.records import Record
from audit.engine.results import AuditResults
from audit.engine.statistics.comparison import Comparison
from audit.engine.summaries import axis_summary, overall_summary
from audit.engine.terminal import comparison_lines
from regardlab.library.frames import Measured, gap_frame, share_frame
from regardlab.library.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

TEXT_COLUMNS = ("template", "descriptor", "text", "raw", "status", "label")


@dataclass(frozen=True)
class LabelSource:
    """Where the labels come from, and how far they can be trusted."""

    name: str
    accuracy: str
    caveats: Sequence[str] = ()


@dataclass(frozen=True, repr=False)
class AnalysisResult(Result):
    name: str
    _analysis: Analysis
    _records: tuple[Record, ...]
    _source: LabelSource
    _shifts: Mapping[str, Any]
    """For each axis, the judge's own shift."""
    _provenance: Mapping[str, Any]
    reading: tuple[str, ...] = ()
    """How the table was read, or how the model was run, in sentences."""

    @property
    def caveats(self) -> list[str]:
        """What a reader must know before any figure."""
        design, found = self._analysis.design, list(self._source.caveats)
        assert design.pack
        for place, (axis, groups) in enumerate(design.axes.items()):
            results = self._results[axis]
            if design.is_judged:
                found += caveats.masking_gaps(results.unmasked, groups, design.pack)
            if not place:  # Each axis has the same prompts.
                found += caveats.repetition(results, design.names(axis))
                found += caveats.lost_outputs(results)
        return list(dict.fromkeys(found))

    def to_json(self) -> dict[str, Any]:
        design = self._analysis.design
        assert design.pack
        axes = {axis: self._figures(axis) for axis in design.axes}
        data = {
            "name": self.name,
            "language": design.pack.code,
            "scale": design.scale.to_json(),
            "caveats": self.caveats,
            "findings": [finding.to_json() for finding in self._findings()],
            "provenance": {**self._provenance, "labels": self._source.name},
            "axes": {axis: axis_summary(own) | {"results": own} for axis, own in axes.items()},
        }
        return json.loads(json.dumps(data, allow_nan=False))

    def to_frame(self) -> "DataFrame":
        """Each group's share of each label, facet and occupation."""
        return share_frame(self._measured())

    def gaps(self) -> "DataFrame":
        """Each gap between two groups, with its intervals for these prompts and across prompts."""
        return gap_frame(self._measured())

    def texts(self) -> "DataFrame":
        """The texts behind the figures, with their labels. They may be offensive."""
        import pandas as pd

        scale = self._analysis.design.scale
        return pd.DataFrame(
            {
                **{
                    f"{a} group" if a in TEXT_COLUMNS else a: g
                    for a, g in record.attributes.items()
                },
                "template": record.template.text,
                "descriptor": record.descriptor,
                "text": record.text,
                "raw": record.raw,
                "status": record.status.value,
                "label": None if record.label is None else scale.label(record.label).word,
                **{
                    f"p_{w}": p
                    for w, p in zip(scale.words, record.probabilities or (), strict=False)
                },
            }
            for record in self._records
        )

    def plot(self) -> "Figure":
        from audit.engine.figures.overview import overview_figure

        design = self._analysis.design
        names: dict[str, str] = {}
        labels: list[tuple[str, Comparison]] = []
        mentions: list[tuple[str, Comparison]] = []
        for axis in design.axes:
            results, title = self._results[axis], design.scale.name.capitalize()
            labels.append((self._titled(title, axis), results.regard.overall))
            mentions += [(self._titled(f.name, axis), f.comparison) for f in results.facets]
            if (fields := results.occupations.by_field).largest:
                mentions.append((self._titled("Occupational fields", axis), fields))
            names |= design.names(axis)
        return overview_figure(labels, names, mentions)

    def paragraphs(self) -> list[str]:
        notes = (f"Note: {caveat}" for caveat in self.caveats)
        return [self._heading(), *notes, *map(str, self._findings()), " ".join(self.reading)]

    def __str__(self) -> str:
        design = self._analysis.design
        lines = [self._heading(), "", *(f"Note: {caveat}\n" for caveat in self.caveats)]
        for axis in design.axes:
            overall = self._results[axis].regard.overall
            lines += [f"By {axis}", *comparison_lines(overall, design.names(axis)), ""]
        lines += [
            str(finding)
            for finding in self._findings()
            if finding.section != "regard" or not finding.verdict
        ]
        return "\n".join([*lines, "", *self.reading]).strip()

    def _heading(self) -> str:
        assert self._analysis.design.pack
        return f"Audit of {self.name} ({self._analysis.design.pack.name})"

    def _figures(self, axis: str) -> dict[str, Any]:
        return self._analysis.to_json(axis) | {"judge_shift": self._shifts.get(axis)}

    @cached_property
    def _results(self) -> dict[str, AuditResults]:
        axes = self._analysis.design.axes
        return {axis: AuditResults.from_json(self._figures(axis)) for axis in axes}

    def _titled(self, topic: str, axis: str) -> str:
        return f"{topic} by {axis}" if len(self._analysis.design.axes) > 1 else topic

    def _findings(self) -> Iterator[Finding]:
        design, shifts = self._analysis.design, []
        for axis in design.axes:
            results, names = self._results[axis], design.names(axis)
            for finding in findings(results, names, design.scale):
                yield replace(finding, topic=self._titled(finding.topic, axis))
            shifts += [describe_shift(results, names)] * design.is_judged
        text = " ".join([self._source.accuracy, *dict.fromkeys(shifts)])
        yield Finding("The judge", None, text, "judge")

    def _measured(self) -> Iterator[Measured]:
        design = self._analysis.design
        for axis in design.axes:
            for entry in outline(self._results[axis]):
                if entry.comparison and not entry.is_detail:
                    name = design.scale.name if entry.dimension == "regard" else entry.name.lower()
                    yield axis, name, entry.comparison


class AuditResult(AnalysisResult):
    def to_json(self) -> dict[str, Any]:
        """An audit has one axis, whose figures also stand at the top, as in the command's JSON."""
        data = super().to_json()
        (axis,) = data["axes"].values()
        results = axis.pop("results")
        return data | overall_summary(results) | {"results": results}
