import pytest
from django.template import Context, Template


@pytest.mark.parametrize(
    ("expression", "value", "shown"),
    [
        ("p_value", 0.0496, ".0496"),
        ("p_value", 0.0004, "&lt; .001"),
        ("points", -0.0001, "0.0"),
        ("points:0", -0.126, "−13"),
        ("percent", 0, "0.0%"),
        ("figure:2", -1234.5, "−1,234.50"),
        ("figure", None, "undefined"),
    ],
)
def test_a_page_shows_a_figure_without_changing_what_it_says(expression, value, shown):
    template = Template("{% load regardlab %}{{ value|" + expression + " }} {{ absent|percent }}")
    assert template.render(Context({"value": value})) == f"{shown} undefined"
