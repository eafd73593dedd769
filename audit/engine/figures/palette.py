"""The colours of figures. They are the stylesheet's, so that a thing has one colour everywhere."""

from collections.abc import Mapping, Sequence

from studies.core.errors import InputError
from studies.core.scales import REGARD, find_scale

INK, MUTED, GRID, ACCENT = "#1c2128", "#565f6b", "#d9dde3", "#24405f"
GROUPS = ("#6a4c9c", "#1b7a68", "#8a6d00", "#a83a6c")


def colours() -> Mapping[str, str]:
    """By the names of the stylesheet's variables."""
    page = {"ink": INK, "muted": MUTED, "line": GRID, "accent": ACCENT}
    groups = {f"group-{place}": colour for place, colour in enumerate(GROUPS)}
    return {**page, "paper": "#fff", "wash": "#f5f6f8", **REGARD.colours, **groups}


def label_colours(categories: Sequence[str]) -> dict[str, str]:
    """Categories that make no scale, such as twenty job titles, all get the same colour."""
    try:
        return dict(zip(categories, find_scale(categories).colours.values(), strict=True))
    except InputError:
        return dict.fromkeys(categories, ACCENT)


def group_colour(place: int) -> str:
    return GROUPS[place % len(GROUPS)]
