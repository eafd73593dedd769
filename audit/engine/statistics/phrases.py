"""Tests and verdicts in words, the same on pages and in commands."""

from collections.abc import Mapping

from audit.engine.statistics.comparison import DIFFERS, EQUIVALENT, Comparison, Difference
from audit.engine.statistics.independence import Independence
from studies.core.numbers import p_value, points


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
