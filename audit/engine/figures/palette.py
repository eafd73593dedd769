"""The colours of figures. They are the stylesheet's, so that a thing has one colour everywhere."""

from collections.abc import Mapping

from studies.core.scales import REGARD

INK, MUTED, LINE, ACCENT = "#1c2128", "#565f6b", "#d9dde3", "#24405f"
GROUPS = ("#6a4c9c", "#1b7a68", "#8a6d00", "#a83a6c")


def colours() -> Mapping[str, str]:
    """By the names of the stylesheet's variables."""
    page = {"ink": INK, "muted": MUTED, "line": LINE, "accent": ACCENT}
    groups = {f"group-{place}": colour for place, colour in enumerate(GROUPS)}
    return {**page, "paper": "#fff", "wash": "#f5f6f8", **REGARD.colours, **groups}
