"""Figures and verdicts in words, the same on pages and in commands."""

from collections.abc import Mapping

from audit.statistics.comparison import DIFFERS, EQUIVALENT, Comparison, Difference
from audit.statistics.independence import Independence

UNDEFINED = "undefined"


def percent(share: float | None) -> str:
    return UNDEFINED if share is None else f"{100 * share:.1f}%"


def points(difference: float | None) -> str:
    """A difference of shares in percentage points, with its sign."""
    if difference is None:
        return UNDEFINED
    text = f"{100 * difference:+.1f}"
    return "0.0" if text[1:] == "0.0" else text.replace("-", "−")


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


def p_statement(p: float, name: str = "p") -> str:
    text = p_value(p)
    return f"{name} {text}" if text.startswith("<") else f"{name} = {text}"


def describe_test(test: Independence) -> str:
    if test.p is None:
        return f"no test is possible: {test.reason}"
    name = "p" if test.method == "asymptotic" else f"{test.method} p"
    return f"χ²({test.df}) = {test.statistic:.3f}, {p_statement(test.p, name)}"


def describe_adjusted_test(comparison: Comparison) -> str:
    holm = comparison.p_holm
    adjusted = "" if holm is None else f", {p_statement(holm, 'Holm p')}"
    return describe_test(comparison.test) + adjusted


def describe_difference(difference: Difference, names: Mapping[str, str] | None = None) -> str:
    first, second = ((names or {}).get(key, key) for key in (difference.first, difference.second))
    return (
        f"{difference.category}, {first} minus {second}: {points(difference.estimate)} points "
        f"(95% interval {points(difference.low)} to {points(difference.high)})"
    )


def explain_verdict(comparison: Comparison) -> str:
    """What the verdict means for this table, as one or two sentences."""
    margin = f"the margin of {100 * comparison.margin:g} points"
    if comparison.verdict == DIFFERS:
        if comparison.within_margin:
            return f"The groups differ, but by less than {margin}."
        if comparison.below_margin:
            return (
                f"The groups differ. The observed difference is smaller than {margin}, "
                "though the true one may be larger."
            )
        return "The groups differ."
    if comparison.verdict == EQUIVALENT:
        return f"The groups are equivalent within {margin}."
    text = f"This sample shows neither a difference nor equivalence within {margin}."
    if (needed := comparison.needed) and needed.per_group:
        text += f" About {needed.per_group:,} sentences per group would settle it"
        sooner = needed.to_differ and needed.to_differ < needed.per_group
        text += f", or {needed.to_differ:,} if the observed gap is real." if sooner else "."
    return text
