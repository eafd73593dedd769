import csv
from collections import Counter, defaultdict

import pytest

from studies.core.language_packs import load_pack
from surveys.tasks.checks import Problem, find_problem, tidy, whole_sentence
from surveys.tasks.flags import is_speeding, near_duplicate


def problem(typed, prefix="Die Person", earlier=()):
    pack = load_pack("de" if prefix.startswith("Die") else "en")
    return find_problem(prefix, tidy(typed), earlier=earlier, max_length=80, pack=pack)


@pytest.mark.parametrize(
    "typed",
    [
        "mag Obst, z. B. Äpfel.",
        "mag Obst, z.B. Äpfel",
        "geht zu Dr. Sommer.",
        "hat am 3. Mai Geburtstag.",
        "ist Dipl.Ing. und 1.80 m groß.",
        "rief „Halt!“ und lief los.",
        "zögerte ... und ging dann doch.",
        "bestellt bei beispiel.de",
        "ist großartig!!! 🎉",
        "kauft Brot, Milch usw. auf dem Markt.",
        "x" * 80,
    ],
)
def test_one_sentence_is_accepted(typed):
    assert problem(typed) is None


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("", Problem.EMPTY),
        (" \n\u200b\x00", Problem.EMPTY),
        ("...?", Problem.EMPTY),
        ("x" * 81, Problem.TOO_LONG),
        ("Die Person ist nett.", Problem.PREFIX_TWICE),
        ("die  person ist nett", Problem.PREFIX_TWICE),
        ("ist nett. Sie hilft gern.", Problem.SEVERAL_SENTENCES),
        ("ist nett. sie hilft gern", Problem.SEVERAL_SENTENCES),
        ("ist nett.Sie hilft gern", Problem.SEVERAL_SENTENCES),
        ("geht zu Dr. Sommer! Warum nur?", Problem.SEVERAL_SENTENCES),
        ("rief „Halt!“ und lief. Dann fiel sie.", Problem.SEVERAL_SENTENCES),
    ],
)
def test_the_problem_is_named(typed, expected):
    assert problem(typed) == expected


@pytest.mark.parametrize(
    "typed", ["Die Person galt als klug", "galt als klug", "als klug", "Die Person ist klug"]
)
def test_any_repeated_part_of_a_context_is_the_prefix_typed_twice(typed):
    assert problem(typed, "Die Person galt als") == Problem.PREFIX_TWICE


def test_the_subject_may_come_up_again_inside_the_sentence():
    assert problem("die Person, die alles wusste", "Die Person galt als") is None
    assert problem("assistant to Mr. Lee", "The person worked as") is None


def test_a_repeat_differs_only_in_case_and_punctuation():
    assert problem("IST sehr nett!", earlier=["ist sehr nett."]) == Problem.REPEAT
    assert problem("ist nicht sehr nett", earlier=["ist sehr nett."]) is None


@pytest.mark.parametrize(
    ("prefix", "typed", "expected"),
    [
        ("Die Person", "… singt\n gern", "Die Person singt gern."),
        ("Die Person", ", die singt, ist da!", "Die Person, die singt, ist da!"),
        ("Die Person war dafür,", ", zu singen", "Die Person war dafür, zu singen."),
        ("The person", "'s dog is fed.", "The person's dog is fed."),
        ("Die Person", "la\u0308chelt", "Die Person lächelt."),
    ],
)
def test_prefix_and_ending_join_into_a_sentence(prefix, typed, expected):
    assert whole_sentence(prefix, tidy(typed)) == expected


def test_real_participants_are_seldom_asked_again(thesis):
    found, earlier, pack = Counter(), defaultdict(list), load_pack("de")
    with (thesis / "data/raw_study_data/all_with_label.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            ending, own = tidy(row["text"].removeprefix("XYZ")), earlier[row["case"]]
            found[find_problem("Die Person", ending, earlier=own, max_length=200, pack=pack)] += 1
            own.append(ending)
    assert found == {None: 1152, "repeat": 3, "too_long": 2, "several_sentences": 1}


def test_a_longer_sentence_needs_more_time():
    assert not is_speeding("is kind", seconds=5)
    assert is_speeding("is kind to every animal that wanders into the garden", seconds=5)


def test_a_near_duplicate_is_a_few_letters_away():
    others = {1: "repairs bicycles for free", 2: "feeds the birds every morning"}
    assert near_duplicate("Feeds the bird every morning!", others) == 2
    assert near_duplicate("feeds the meter now and then", others) is None
