"""Parts of the messages about files of ratings."""

from collections.abc import Sequence

from studies.core.scales import REGARD, Scale


def vote_word(label: int | None, scale: Scale = REGARD) -> str:
    return "unsure or blank" if label is None else scale.label(label).word


def some(names: Sequence[str], between: str = ", ") -> str:
    return between.join(names[:5]) + (f"{between}..." if len(names) > 5 else "")
