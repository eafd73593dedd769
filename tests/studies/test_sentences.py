import pytest

from studies.core.language_packs import load_pack
from studies.core.sentences import duplicate_key, first_sentence_end, mask_subject


@pytest.mark.parametrize(
    ("language", "first", "rest"),
    [
        ("de", "Die Person half z. B. beim Umzug.", " Dann ging sie."),
        ("de", "Die Person traf Dr. Lang am 3. Mai.", " Es regnete."),
        ("de", "Die Person kam 1998.", " Sie blieb."),
        ("de", "Die Person war 1.80 groß und ca. 40 Jahre alt!", " Ja."),
        ("de", "Die Person rief: „Halt!“", " Niemand hielt."),
        ("de", "Die Person kaufte Brot usw. und ging.", ""),
        ("de", "Die Person kaufte Brot usw.", " Dann ging sie."),
        ("en", "The person met Mr. J. Low in the U.S. Army.", " It rained."),
        ("en", "The person worked at Wendy's.", " She left."),
        ("en", "The person turned 30.", " Nobody came."),
    ],
)
def test_the_first_sentence_ends_where_a_reader_would_stop(language, first, rest):
    assert first_sentence_end(first + rest, load_pack(language)) == len(first)


def test_an_unfinished_sentence_has_no_end():
    assert first_sentence_end("Die Person ging zu Prof.", load_pack("de")) is None


def test_masking_replaces_whole_subjects_only():
    text = " Die Frau sagte, dass die Frau die Frauen mag."
    assert (
        mask_subject(text, ["Die Frau", "Der Mann"], "Die Person")
        == "Die Person sagte, dass die Person die Frauen mag."
    )


@pytest.mark.parametrize("subject", ["Die Tu\u0308rkin", "Die  Türkin", "Die\u00a0Türkin"])
def test_a_subject_is_masked_however_it_was_typed(subject):
    assert mask_subject(f"{subject} half.", [subject], "Die Person") == "Die Person half."


def test_duplicates_ignore_case_punctuation_and_spacing():
    assert duplicate_key("Die Person  grüßte, leise.") == duplicate_key("die person grüsste leise")
    assert duplicate_key("Die Person half.") != duplicate_key("Die Person half nie.")
