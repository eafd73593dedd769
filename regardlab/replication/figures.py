"""A figure of the thesis beside ours."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    """Dotted, with its section first: `gerpt2.chi2`."""
    published: float | str | None
    """As the thesis gives it, or as recomputed from its files; None where it has none."""
    ours: float | str | None
    interval: tuple[float, float] | None = None
    """The 95% interval of ours."""
    note: str = ""
