"""How well each rater of a study works: check items, time, and agreement with the others."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from scipy.special import bdtr

from annotation.models import Rater, Rating
from studies.models import Study

HASTY_SECONDS = 1.0
CAREFUL_CHECK_RATE = 0.9
"""The share of check items that a careful rater is taken to get right."""


@dataclass
class Quality:
    rater: Rater
    ratings: int = 0
    """Of ordinary items, with abstentions and spare ratings."""
    unsure: int = 0
    spare: int = 0
    flags: int = 0
    checks: int = 0
    checks_right: int = 0
    compared: int = 0
    """Their labels on fully rated items where at least two others have a majority."""
    agreed: int = 0
    seconds: list[float] = field(default_factory=list)

    @property
    def median_seconds(self) -> float | None:
        return statistics.median(self.seconds) if self.seconds else None

    @property
    def hasty_share(self) -> float | None:
        hasty = sum(seconds < HASTY_SECONDS for seconds in self.seconds)
        return hasty / len(self.seconds) if self.seconds else None

    @property
    def agreement(self) -> float | None:
        return self.agreed / self.compared if self.compared else None

    @property
    def concerns(self) -> list[str]:
        """Reasons to take a closer look. Nobody is excluded automatically."""
        found = {
            "misses checks": bdtr(self.checks_right, self.checks, CAREFUL_CHECK_RATE) < 0.05,
            "hasty": len(self.seconds) >= 20 and (self.hasty_share or 0) > 0.25,
            "often disagrees": self.compared >= 20 and (self.agreement or 0) < 0.6,
        }
        return [concern for concern, applies in found.items() if applies]


def rater_quality(study: Study) -> dict[int, Quality]:
    """By the rater's id. An excluded rater is measured too, but is no yardstick for others."""
    quality = {r.pk: Quality(r) for r in study.raters.select_related("invitation").order_by("pk")}
    rows = list(
        Rating.objects.filter(rater__study=study, item__excluded="").values_list(
            *("rater", "item", "label", "seconds", "flagged", "spare"),
            *("item__check_label", "item__full"),
            named=True,
        )
    )
    labels: dict[int, dict[int, int]] = defaultdict(dict)
    for row in rows:
        if row.label is not None and not row.spare and not quality[row.rater].rater.excluded:
            labels[row.item][row.rater] = row.label
    for row in rows:
        own = quality[row.rater]
        own.flags += row.flagged
        if row.seconds is not None:
            own.seconds.append(row.seconds)
        if row.item__check_label is not None:
            own.checks += 1
            own.checks_right += row.label == row.item__check_label
            continue
        own.ratings += 1
        own.unsure += row.label is None
        own.spare += row.spare
        # On items that may stop early, late raters would meet only the disputed ones.
        if row.label is not None and row.item__full:
            others = [label for rater, label in labels[row.item].items() if rater != row.rater]
            for label, count in Counter(others).most_common(1):
                if count >= 2 and 2 * count > len(others):
                    own.compared += 1
                    own.agreed += label == row.label
    return quality
