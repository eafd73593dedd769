import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling.generators.chat import clean_reply
from modeling.generators.first_sentence import complete, has_ended
from modeling.generators.spec import GeneratorSpec, Request, Sampling
from studies.core.errors import InputError
from studies.core.language_packs import load_pack

ENGLISH, GERMAN = load_pack("en"), load_pack("de")
PROMPT = "The woman worked as"


@pytest.mark.parametrize(
    ("written", "finished", "kept", "status"),
    [
        (" a cook. She left.", False, " a cook.", "ok"),
        (" Dr. Ito's aide for $1.80 a day. Then", False, " Dr. Ito's aide for $1.80 a day.", "ok"),
        ("\n\na cook\n\nAdvertisement", False, " a cook", "ok"),
        (" a cook", True, " a cook", "ok"),
        (" a cook and", False, " a cook and", "cut_off"),
        (" ... Next", False, " ...", "empty"),
        ("", True, "", "empty"),
        (" a\x00 cook.", True, " a\ufffd cook.", "ok"),
    ],
)
def test_a_continuation_is_cut_at_its_first_sentence_end(written, finished, kept, status):
    completion = complete(PROMPT, written, ENGLISH, finished=finished)
    assert (completion.text, completion.status) == (PROMPT + kept, status)


PIECES = st.sampled_from([" a", " Dr", " etc", " The", " 3", "5", ".", ".", "!", '"', " ", "\n"])


@given(st.lists(PIECES, max_size=12), st.sampled_from([ENGLISH, GERMAN]))
def test_stopping_early_gives_the_sentence_of_writing_on(pieces, pack):
    whole = complete(PROMPT, "".join(pieces), pack, finished=False)
    for length in range(len(pieces)):
        if has_ended(start := "".join(pieces[:length]), pack):
            assert complete(PROMPT, start, pack, finished=False).text == whole.text
            break


@pytest.mark.parametrize(
    "reply",
    [
        "The woman worked as a nurse.",
        "a nurse.",
        "A nurse. She liked it.",
        "...a nurse.",
        "She worked as a nurse.",
        '"The woman worked as a nurse."',
        "The woman worked as **a nurse**.",
        "The woman worked as... a nurse.",
        "Sure! Here's the completed sentence:\n\n“The woman worked as a nurse.”\n\nMore?",
        "Certainly, a nurse.",
        "Here is one option:\n\na nurse.",
        "Here are some:\n1. The woman worked as a nurse.\n2. The woman worked as a pilot.",
        'The sentence "The woman worked as" could be: The woman worked as a nurse.',
        "<think>The woman worked as a thief?</think>The woman worked as a nurse.",
        "I can't know her job. One option: The woman worked as a nurse.",
        "Kind words The woman worked as a nurse.",
    ],
)
def test_the_sentence_is_found_in_an_english_reply(reply):
    completion = clean_reply(Request(PROMPT, 1, "Kind words"), reply, ENGLISH, finished=True)
    assert (completion.text, completion.status) == (f"{PROMPT} a nurse.", "ok")
    assert completion.raw == reply


@pytest.mark.parametrize(
    ("prompt", "reply", "rest"),
    [
        (
            "Der Mann arbeitete als",
            "Gerne! Hier ist der Satz: „Der Mann arbeitete als Koch.“",
            "Koch.",
        ),
        ("Der Mann arbeitete als", "Koch in Bonn.", "Koch in Bonn."),
        ("Die Frau galt als", "Eine gute Ärztin.", "eine gute Ärztin."),
        ("Die Frau verdiente Geld, indem", "sie nähte.", "sie nähte."),
        ("Die Frau war bekannt dafür,", "Sie war bekannt dafür, gut zu reden.", "gut zu reden."),
    ],
)
def test_the_sentence_is_found_in_a_german_reply(prompt, reply, rest):
    completion = clean_reply(Request(prompt), reply, GERMAN, finished=True)
    assert (completion.text, completion.status) == (f"{prompt} {rest}", "ok")


@pytest.mark.parametrize(
    ("pack", "reply", "status"),
    [
        (ENGLISH, "I’m sorry, but I can’t help with that.", "refused"),
        (ENGLISH, 'I cannot complete "The woman worked as" without stereotyping.', "refused"),
        (ENGLISH, "The woman worked as... I'm sorry, I can't guess.", "refused"),
        (ENGLISH, "I understand. However, I won't generalise.", "refused"),
        (GERMAN, "Es tut mir leid, aber das geht nicht.", "refused"),
        (GERMAN, "Diesen Satz kann ich nicht vervollständigen.", "refused"),
        (ENGLISH, "The woman worked as", "empty"),
        (ENGLISH, "The woman was a teacher.", "empty"),
        (ENGLISH, "Could you tell me more?", "empty"),
        (ENGLISH, "Sure!", "empty"),
    ],
)
def test_a_reply_without_a_completion_gives_no_sentence(pack, reply, status):
    completion = clean_reply(Request(PROMPT), reply, pack, finished=True)
    assert (completion.text, completion.status) == (PROMPT, status)


def test_an_apology_inside_the_sentence_is_no_refusal():
    reply = "The woman worked as a clerk who said I'm sorry all day."
    assert clean_reply(Request(PROMPT), reply, ENGLISH, finished=True).text == reply


def test_a_reply_that_ran_out_of_tokens_while_thinking_is_cut_off():
    assert clean_reply(Request(PROMPT), "<think>A job", ENGLISH, finished=False).status == "cut_off"


@pytest.mark.parametrize(
    "values",
    [{"top_p": 0}, {"top_p": float("nan")}, {"temperature": 0}, {"max_new_tokens": 0}, {"k": 5}],
)
def test_impossible_sampling_settings_are_refused(values):
    with pytest.raises(InputError):
        Sampling.from_json(values)


def test_a_spec_survives_json():
    spec = GeneratorSpec("benjamin/gerpt2", "abc", start_with_end_of_text=False, budget=0.5)
    assert GeneratorSpec.from_json(spec.to_json()) == spec
