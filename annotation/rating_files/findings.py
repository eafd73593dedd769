"""Agreement and majority labels of files of ratings, for the command and the library."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from annotation.agreement.coefficients import Coefficient
from annotation.agreement.figures import Agreement, provisional_warning
from annotation.rating_files.description import describe_all
from annotation.rating_files.rating_table import RatingSet, read_ratings
from annotation.rating_files.shapes import ReadOptions, Source
from studies.core.errors import InputError
from studies.core.scales import Scale

LISTED_PAIRS = 45


@dataclass(frozen=True)
class Findings:
    read: RatingSet
    agreement: Agreement

    @property
    def notes(self) -> list[str]:
        notes = list(self.read.notes)
        if self.read.may_stop_early:
            notes.append(
                f"{len(self.read.may_stop_early):,} of the items could stop early, so agreement "
                f"is computed on the {self.agreement.items:,} others."
            )
        if warning := provisional_warning(self.agreement.as_json()):
            notes.append(warning)
        return notes

    @property
    def reading(self) -> str:
        """How each file was read, and the notes."""
        return "\n".join([describe_all(self.read.files), *self.notes])

    def as_json(self) -> dict[str, Any]:
        read = self.read
        gold = Counter(read.gold().values())
        return self.agreement.as_json() | {
            "items": len(read.texts),
            "raters": len({rating.rater for rating in read.ratings}),
            "ratings": len(read.ratings),
            "abstentions": sum(rating.label is None for rating in read.ratings),
            "required": read.required,
            "gold": {label.word: gold[label] for label in read.scale},
            "unresolved": gold[None],
        }

    def as_text(self) -> str:
        return _text(self.as_json(), self.agreement)


def examine_ratings(
    sources: Sequence[Source], options: ReadOptions, required: int | None, seed: int, scale: Scale
) -> Findings:
    if seed < 0:
        raise InputError("The seed must not be negative.")
    read = read_ratings(sources, replace(options, alone=len(sources) == 1), required, scale)
    return Findings(read, read.agreement(seed))


def _shown(figure: Coefficient) -> str:
    if figure.value is None:
        return f"undefined. {figure.reason}"
    interval = "" if figure.low is None else f"  95% interval {figure.low:.3f} to {figure.high:.3f}"
    return f"{figure.value:z.3f}{interval}  ({figure.items:,} items) {figure.reason}".rstrip()


def _text(data: dict[str, Any], agreement: Agreement) -> str:
    form = "{:,} {}" if all(word[0].isalpha() for word in data["gold"]) else '{:,} × "{}"'
    gold = ", ".join(form.format(count, word) for word, count in data["gold"].items())
    width = max((len(rater.name) for rater in agreement.raters), default=0)
    lines = [
        f"Items: {data['items']:,}   Raters: {data['raters']}   Ratings: {data['ratings']:,}   "
        f"Abstentions: {data['abstentions']:,}",
        "",
        *(f"Krippendorff's alpha, {level:<9}{_shown(a)}" for level, a in agreement.alphas.items()),
        f"Fleiss' kappa                  {_shown(agreement.fleiss_kappa)}",
        "",
        f"Gold ({data['required'] // 2 + 1} of {data['required']}): {gold}",
        f"Unresolved: {data['unresolved']:,}   Unanimous: {data['unanimous']:,}",
        "",
        "Cohen's kappa of each rater against the majority of the others",
        *(f"  {rater.name:<{width}}  {_shown(rater.kappa)}" for rater in agreement.raters),
    ]
    if len(agreement.pairs) > LISTED_PAIRS:
        lines += ["", f"--json lists Cohen's kappa for all {len(agreement.pairs):,} pairs."]
    elif agreement.pairs:
        lines += ["", "Cohen's kappa of each pair"]
        lines += [
            f"  {pair.first:<{width}}  {pair.second:<{width}}  {_shown(pair.kappa)}"
            for pair in agreement.pairs
        ]
    return "\n".join(lines)
