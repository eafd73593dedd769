"""Figures as text, the same on pages, in commands and in downloads."""

UNDEFINED = "undefined"


def figure(value: float | None, digits: int = 3) -> str:
    return UNDEFINED if value is None else f"{value:z,.{digits}f}".replace("-", "−")


def percent(share: float | None, digits: int = 1) -> str:
    return UNDEFINED if share is None else f"{share:.{digits}%}"


def points(difference: float | None, digits: int = 1) -> str:
    """A difference of shares in percentage points, with its sign unless it rounds to zero."""
    if difference is None:
        return UNDEFINED
    text = f"{100 * difference:+.{digits}f}"
    return text.replace("-", "−") if float(text) else text[1:]


def p_value(p: float | None) -> str:
    """Three decimals, and more where rounding would carry p across .05."""
    if p is None:
        return UNDEFINED
    if p < 0.001:
        return "< .001"
    for digits in (3, 4, 5, 6):
        if round(p, digits) != 0.05:
            return f"{p:.{digits}f}".removeprefix("0")
    return "< .05" if p < 0.05 else ".050"
