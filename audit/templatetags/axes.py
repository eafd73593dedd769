"""Puts a figure's marks on its axis, for the charts on pages."""

from django import template

from audit.engine.figures.axis import Axis, Whisker
from audit.engine.statistics.intervals import Interval

register = template.Library()


@register.filter
def along(value: Interval, axis: Axis) -> Whisker:
    return axis.whisker(value.estimate, value.low, value.high)
