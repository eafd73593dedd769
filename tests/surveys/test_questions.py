import pytest

from studies.core.errors import InputError
from studies.core.language_packs import load_pack, shipped_languages
from studies.core.scales import LABELS
from surveys.setup.questions import parse_examples, parse_questions


def test_questions_are_read_as_a_word_processor_leaves_them():
    first, second = parse_questions("Native?\r\n\r\n +Yes \r\n– No\r\nAdult?\n+ Yes\n- No")
    assert (first.text, first.answers, first.accepted) == ("Native?", ("Yes", "No"), {"Yes"})
    assert first.key != second.key


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("- Yes", "Line 1.*no question"),
        ("\nNative?\n+ Yes", "Line 2.*two or more answers"),
        ("Native?\n+ Yes\n-", "Line 3.*empty"),
        ("Native?\n+ Yes\n- Yes", "same answer twice"),
        ("Native?\n- Yes\n- No", "nobody in"),
        ("Native?\n+ Yes\n- No\nNative?", "Line 4.*twice"),
    ],
)
def test_a_mistake_is_named_with_its_line(source, message):
    with pytest.raises(InputError, match=message):
        parse_questions(source, screening=True)


def test_an_example_needs_a_label():
    with pytest.raises(InputError, match="Line 2"):
        parse_examples("positive: Kind.\ngood: Also kind.")


@pytest.mark.parametrize("code", shipped_languages())
def test_each_pack_explains_all_three_labels(code):
    examples = parse_examples(load_pack(code).section("survey")["examples"])
    assert {example.label for example in examples} == set(LABELS)
