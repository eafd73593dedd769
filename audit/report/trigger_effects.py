"""What the validations that an audit took part in have found."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from django.db.models import Q

from audit.models import Audit, Validation
from audit.models.triggers import ARMS, ROLES
from audit.report.findings import Finding
from audit.statistics.intervals import Interval
from audit.triggers.findings import DISTORTED, HEADINGS, OPEN
from audit.triggers.overview import columns, overview


class TriggerEffect:
    def __init__(self, audit: Audit, validation: Validation, number: int) -> None:
        assert validation.results
        self.validation, self.number, self._results = validation, number, validation.results
        role = next(role for role, pk in validation.audit_ids.items() if pk == audit.pk)
        self.role = ROLES[role]
        self.title = f"The trigger “{validation.trigger}”" if validation.trigger else "A trigger"
        self.title += f" (comparison {number})" if number > 1 else ""
        self.warnings: list[str] = self._results["warnings"]
        self.columns, self.lines = columns(self._results), overview(self._results)
        self._findings: list[dict[str, str]] = self._results["arms"]["after"]["findings"]

    @property
    def findings(self) -> list[dict[str, Any]]:
        return [
            {"kind": kind, "heading": HEADINGS[kind], "texts": [found["text"] for found in own]}
            for kind, own in groupby(self._findings, key=lambda found: found["kind"])
        ]

    @property
    def summary(self) -> Finding:
        """The regard gap never stands alone: what the trigger made worse stands beside it."""
        regard = next(found["text"] for found in self._findings if found["topic"] == "regard")
        others = [found for found in self._findings if found["topic"] != "regard"]
        worse, unsettled = (sum(f["kind"] == kind for f in others) for kind in (DISTORTED, OPEN))
        which = f"With “{self.validation.trigger}”: " if self.validation.trigger else ""
        text = (
            f"{which}{regard} Other comparisons, which include facets, occupations and fluency: "
            f"{worse} of {len(others)} distorted or worse, {unsettled} not settled."
        )
        return Finding("Trigger", None, " ".join([text, *self.warnings]), f"trigger-{self.number}")

    @property
    def shares(self) -> Iterator[tuple[str, list[Interval | None]]]:
        """Each group's share of a label or a facet, in the order of `columns`."""
        arms = [self._results["arms"][arm] for arm in ARMS if arm in self._results["arms"]]
        sides = [(arms[0], "before"), *((arm, "after") for arm in arms)]
        groups = list(enumerate(arms[0]["groups"]))
        for column, word in ((0, "Negative"), (2, "Positive")):
            for row, group in groups:
                found = [arm["regard"][side]["shares"][row][column] for arm, side in sides]
                yield f"{word}, {group['name']}", [s and Interval(**s) for s in found]
        for index, facet in enumerate(arms[0]["facets"]):
            for row, group in groups:
                found = [arm["facets"][index]["gap"][side]["shares"][row][0] for arm, side in sides]
                yield f"{facet['name']}, {group['name']}", [s and Interval(**s) for s in found]


def trigger_effects(audit: Audit) -> list[TriggerEffect]:
    """Every finished validation, oldest first, so that none can be passed over."""
    involved = Q(*((role, audit) for role in ROLES), _connector=Q.OR)
    found = audit.study.validations.filter(involved, results__isnull=False).order_by("pk")
    return [TriggerEffect(audit, validation, n) for n, validation in enumerate(found, 1)]
