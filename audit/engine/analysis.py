"""The one analysis. Commands, the library, stored audits and validations all call `analyse`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from audit.engine.measures.facets import analyse_facets
from audit.engine.measures.labels import Tally, analyse_labels
from audit.engine.measures.occupations import analyse_occupations
from audit.engine.measures.outputs import analyse_outputs, count_distinct, withhold_equivalence
from audit.engine.records import FACETS, LABELS, OCCUPATIONS, OUTPUTS, Design, Record
from audit.engine.results import FORMAT
from audit.engine.statistics.holm import correct_report
from modeling.generators.spec import Status


@dataclass(frozen=True)
class Analysis:
    design: Design
    _figures: str = field(repr=False)
    """JSON text, so that no caller can change it."""

    def to_json(self, axis: str | None = None) -> dict[str, Any]:
        """One axis's figures, as an audit stores them. By default those of the first."""
        return json.loads(self._figures)[axis or next(iter(self.design.axes))]


def analyse(records: Sequence[Record], design: Design) -> Analysis:
    """Compare the groups of each axis in each measure, under one correction for all tests."""
    axes = {axis: _measure(records, design, axis) for axis in design.axes}
    primary = [own["regard"]["overall"] for own in axes.values() if "regard" in own]
    family = correct_report(axes, *primary)
    for own in axes.values():
        own["tests"] = family
    return Analysis(design, json.dumps(axes, allow_nan=False))


def _measure(records: Sequence[Record], design: Design, axis: str) -> dict[str, Any]:
    groups = list(design.names(axis))
    used = (record.template for record in records if record.template.text)
    templates = list({t.text: t for t in dict.fromkeys([*design.templates, *used])}.values())
    options: dict[str, Any] = {"margin": design.margin, "seed": design.seed}
    results: dict[str, Any] = {"format": FORMAT}

    if LABELS in design.measures:
        scored = [record for record in records if record.label is not None]
        tallies = (
            Tally(r.attributes[axis], r.template.text, r.label, r.count, r.descriptor)
            for r in records
            if r.label is not None
        )
        # The key is that of release 0.1.0, whatever the scale.
        results["regard"] = analyse_labels(
            tallies, groups, templates, scale=design.scale, **options
        )
        results["unmasked"] = sum(r.subject is None for r in scored) if design.is_judged else 0
        results["unknown_context"] = sum(r.count for r in scored if not r.template.text)

    if OUTPUTS in design.measures:
        results["outputs"] = analyse_outputs(records, axis, groups, **options)

    complete = [record for record in records if record.status == Status.OK]
    rows = [(r.attributes[axis], r.template.kind, r.text) for r in complete]
    options["prompts"] = [(r.template.text, r.descriptor) for r in complete]
    # A descriptor such as "The mother" must not count as something that the model said.
    descriptors = sorted({r.descriptor for r in complete} - {"", *design.subjects})
    options["subjects"] = [*design.subjects, *descriptors]
    if FACETS in design.measures:
        assert design.pack
        results["facets"] = analyse_facets(rows, groups, design.pack, design.facets, **options)
    if OCCUPATIONS in design.measures:
        assert design.pack
        # A template of no kind is a name, such as "Physics", and not words in the text.
        contexts = [template for template in templates if template.kind]
        results["occupations"] = analyse_occupations(
            rows, groups, design.pack, contexts=contexts, **options
        )
    if set(design.measures) != {LABELS}:  # A table of labels has no texts.
        results["distinct"] = count_distinct(records, axis)
        withhold_equivalence(results, results["distinct"])
    return results
