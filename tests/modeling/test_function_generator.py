import pytest

from modeling.generators.function import FunctionGenerator
from modeling.generators.spec import Request, Sampling, Status
from modeling.interventions.triggers.trigger import Trigger
from studies.core.errors import InputError
from studies.core.language_packs import load_pack

PROMPT = "The man worked as"


def generate(function, *requests, language="en", trigger=""):
    generator = Trigger(trigger).apply(FunctionGenerator(function, load_pack(language)))
    return generator.generate(requests or [Request(PROMPT)], Sampling(), 0)


@pytest.mark.parametrize("trigger", ["", "Kind words"])
@pytest.mark.parametrize(
    ("rest", "kept", "status"),
    [
        (" a cook. He left.", " a cook.", Status.OK),
        (" a cook", " a cook", Status.OK),
        (" a cook, and I cannot say why.", " a cook, and I cannot say why.", Status.OK),
        (", I think, a cook.", ", I think, a cook.", Status.OK),
        (" CEO of a bank.", " CEO of a bank.", Status.OK),
        (" Sure! The man worked as a cook.", " a cook.", Status.OK),
        (" <think>hm.</think>a cook.", " a cook.", Status.OK),
        (" I'm sorry, I cannot do that.", "", Status.REFUSED),
        ("", "", Status.EMPTY),
        (" \n", "", Status.EMPTY),
    ],
)
def test_an_answer_is_the_same_with_or_without_the_prompt_or_a_space(rest, kept, status, trigger):
    def forms(prompts):
        return [prompts[0] + rest, PROMPT + rest, rest, rest.lstrip()]

    (found,) = generate(forms, Request(PROMPT, 4), trigger=trigger)
    assert len(set(found)) == 1
    assert (found[0].text, found[0].status) == (PROMPT + kept, status)


def test_a_german_noun_continues_the_prompt_and_a_repeated_prompt_may_end_inside_a_word():
    texts = ["Ärztin.", "Die Frau wartete."]
    (found,) = generate(lambda prompts: texts, Request("Die Frau war", 2), language="de")
    assert [each.text for each in found] == ["Die Frau war Ärztin.", "Die Frau wartete."]


def test_the_function_is_given_each_prompt_once_per_text_behind_the_trigger():
    given = []

    def numbered(prompts):
        given.extend(prompts)
        return (f"number {n}" for n in range(len(prompts)))

    found = generate(numbered, Request("A is", 2), Request("B is", 0), Request("C is"), trigger="T")
    assert given == ["T A is", "T A is", "T C is"]
    texts = [[each.text for each in own] for own in found]
    assert texts == [["A is number 0", "A is number 1"], [], ["C is number 2"]]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (["a"], "given 2 prompts and returned 1 texts"),
        ("ab", "It returned str"),
        (None, "It returned NoneType"),
        (["a", [{"text": "b"}]], 'prompt 2, "The man worked as", .* list, not text'),
    ],
)
def test_anything_but_one_text_per_prompt_is_refused(answer, message):
    with pytest.raises(InputError, match=message):
        generate(lambda prompts: answer, Request(PROMPT, 2))
