import pytest
from django.utils.html import escape
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt

from studies.core import markdown


def rendered(source):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source)


@pytest.mark.parametrize(
    "text",
    ["<b>a</b> &amp; *b* `c` ~~d~~", r"$x$ 5% {y} 🙂 \ | ![a](b)", "1. one", "- a", "---", "# a"],
)
def test_text_renders_as_it_was_written(text):
    assert rendered(markdown.text(text)) == f"<p>{escape(text)}</p>\n"
    assert f"<td>{escape(text)}</td>" in rendered(markdown.table(["Text"], [[text]]))


def test_front_matter_keeps_any_name():
    name = "a: b\n---\n{c} 🙂 #"
    card = ModelCard(markdown.document({"pretty_name": name, "language": ["no"]}, ["Text"]))
    assert (card.data.pretty_name, card.data.language, card.text.strip()) == (name, ["no"], "Text")
