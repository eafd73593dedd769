"""How far raters agree: overall, in pairs, and each against the others."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotation.agreement.coefficients import (
    Coefficient,
    Counts,
    alpha_with_interval,
    cohen_kappa,
    fleiss_kappa,
    krippendorff_alpha,
)
from annotation.gold.majority import Vote
from studies.core.scales import LABELS

ABSTAINED = 3
"""The column after the three labels."""


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    kappa: Coefficient


@dataclass(frozen=True)
class RaterAgreement:
    name: str
    labels: tuple[int, ...]
    """How often they gave each label, in the order of `LABELS`."""
    abstentions: int
    kappa: Coefficient
    """Cohen's κ against the majority among an item's other labels, where there is one."""
    same_as_others: float | None
    """The share of those items on which they gave that label."""
    alpha_without: Coefficient
    """Nominal α of all the other raters."""


@dataclass(frozen=True)
class Agreement:
    items: int
    ratings: int
    abstentions: int
    unanimous: int
    """Items with all required labels, all the same."""
    unfinished: int
    """Items with a majority but not all required ratings, as savings mode leaves them."""
    alpha_nominal: Coefficient
    alpha_ordinal: Coefficient
    fleiss_kappa: Coefficient
    fleiss_raters: int
    pairs: tuple[Pair, ...]
    """Only those who labelled an item in common."""
    raters: tuple[RaterAgreement, ...]

    def as_json(self) -> dict[str, Any]:
        overall = {
            "alpha_nominal": self.alpha_nominal,
            "alpha_ordinal": self.alpha_ordinal,
            "fleiss_kappa": self.fleiss_kappa,
        }
        figures: dict[str, Any] = {name: figure.value for name, figure in overall.items()}
        undefined = {name: c.reason for name, c in overall.items() if c.value is None}
        for name in ("alpha_nominal", "alpha_ordinal"):
            alpha = overall[name]
            figures[f"{name}_interval"] = None if alpha.low is None else [alpha.low, alpha.high]
            if alpha.low is None:
                undefined[f"{name}_interval"] = alpha.reason
        return {
            "items": self.items,
            "raters": len(self.raters),
            "ratings": self.ratings,
            "abstentions": self.abstentions,
            "unanimous": self.unanimous,
            "unfinished": self.unfinished,
            "provisional": self.unfinished > 0,
            **figures,
            "alpha_items": self.alpha_nominal.items,
            "fleiss_items": self.fleiss_kappa.items,
            "undefined": undefined,
            "pairs": [{"raters": [p.first, p.second], **_kappa(p.kappa)} for p in self.pairs],
            "per_rater": [
                {
                    "rater": rater.name,
                    "labels": {label.word: rater.labels[label.column] for label in LABELS},
                    "abstentions": rater.abstentions,
                    "against_others": {**_kappa(rater.kappa), "same": rater.same_as_others},
                    "alpha_without": rater.alpha_without.value,
                    "alpha_without_reason": rater.alpha_without.reason or None,
                }
                for rater in self.raters
            ],
        }


def provisional_warning(agreement: Mapping[str, Any]) -> str:
    """For figures as `as_json` gives them. Empty unless they are provisional."""
    if not agreement.get("provisional"):
        return ""
    return (
        f"These agreement figures are provisional: {agreement['unfinished']:,} of their "
        f"{agreement['items']:,} items had a majority but not all required ratings. If rating "
        "stopped because of that majority, as in savings mode, the figures are biased until those "
        "items are finished."
    )


def _kappa(kappa: Coefficient) -> dict[str, Any]:
    return {"kappa": kappa.value, "items": kappa.items, "reason": kappa.reason or None}


def measure_agreement(
    ratings: Iterable[tuple[Hashable, str, Vote]], required: int, seed: int = 0
) -> Agreement:
    """From (item, rater, label or None), at most one for each item and rater."""
    item_index: dict[Hashable, int] = {}
    rater_index: dict[str, int] = {}
    rows = [
        (
            item_index.setdefault(item, len(item_index)),
            rater_index.setdefault(rater, len(rater_index)),
            ABSTAINED if vote is None else vote + 1,
        )
        for item, rater, vote in ratings
    ]
    items, raters, columns = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    tallies = np.bincount(4 * items + columns, minlength=4 * len(item_index)).reshape(-1, 4)
    counts = tallies[:, :ABSTAINED]
    labelled = counts.sum(axis=1)
    # Where most items have more labels than were required, Fleiss' κ uses that number.
    fleiss_raters = required + int(
        np.bincount(labelled, minlength=required + 1)[required:].argmax()
    )
    by_name = {name: raters == rater_index[name] for name in sorted(rater_index, key=natural_order)}
    own = {name: (items[rows], columns[rows]) for name, rows in by_name.items()}
    complete = labelled >= max(2, required)
    most = counts.max(axis=1, initial=0)
    return Agreement(
        items=len(item_index),
        ratings=len(rows),
        abstentions=int(tallies[:, ABSTAINED].sum()),
        unanimous=int((complete & (most == labelled)).sum()),
        unfinished=int(((2 * most > required) & (tallies.sum(axis=1) < required)).sum()),
        alpha_nominal=alpha_with_interval(counts, "nominal", seed),
        alpha_ordinal=alpha_with_interval(counts, "ordinal", seed),
        fleiss_kappa=fleiss_kappa(counts, fleiss_raters),
        fleiss_raters=fleiss_raters,
        pairs=tuple(_pairs(own, len(item_index))),
        raters=tuple(_against_others(name, *own[name], counts) for name in own),
    )


def natural_order(name: str) -> tuple[str, int, str]:
    """Sorts "rater 2" before "rater 10"."""
    stem = name.rstrip("0123456789")
    return stem.casefold(), len(name), name


def _confusion(first: Counts, second: Counts) -> Counts:
    return np.bincount(4 * first + second, minlength=16).reshape(4, 4)[:ABSTAINED, :ABSTAINED]


def _pairs(own: dict[str, tuple[Counts, Counts]], items: int) -> Iterable[Pair]:
    names = list(own)
    for at, first in enumerate(names):
        column_of = np.full(items, ABSTAINED)
        column_of[own[first][0]] = own[first][1]
        for second in names[at + 1 :]:
            confusion = _confusion(column_of[own[second][0]], own[second][1])
            if confusion.any():
                yield Pair(first, second, cohen_kappa(confusion))


def _against_others(name: str, items: Counts, columns: Counts, counts: Counts) -> RaterAgreement:
    labelled = columns != ABSTAINED
    items, labels = items[labelled], columns[labelled]
    without = counts.copy()
    without[items, labels] -= 1
    others = without[items]
    decided = 2 * others.max(axis=1) > others.sum(axis=1)
    confusion = _confusion(labels[decided], others.argmax(axis=1)[decided])
    compared = int(decided.sum())
    no_majority = Coefficient(None, 0, "The others have no majority on any of their items.")
    return RaterAgreement(
        name=name,
        labels=tuple(np.bincount(labels, minlength=3).tolist()),
        abstentions=int((~labelled).sum()),
        kappa=cohen_kappa(confusion) if compared else no_majority,
        same_as_others=int(confusion.trace()) / compared if compared else None,
        alpha_without=krippendorff_alpha(without, "nominal"),
    )
