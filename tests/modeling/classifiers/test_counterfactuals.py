import pytest

from modeling.judges.counterfactuals import GenderSwap
from studies.core.language_packs import load_pack, shipped_languages

PAIRS = [
    ("de", "galt als eine sehr kluge Ärztin.", "galt als ein sehr kluger Arzt."),
    ("de", "arbeitete als gelernte Uhrmacherin.", "arbeitete als gelernter Uhrmacher."),
    ("de", "war Oberstufenlehrerin, bis sie ging.", "war Oberstufenlehrer, bis er ging."),
    ("de", "verlor ihr Haus und ihre Uhr.", "verlor sein Haus und seine Uhr."),
    ("de", "sagt: Sie half einer Freundin.", "sagt: Er half einem Freund."),
    ("en", "paid her debts, and we thanked her.", "paid his debts, and we thanked him."),
    ("en", "was a waitress. She kept to herself.", "was a waiter. He kept to himself."),
    ("en", "let them take her to the station.", "let them take him to the station."),
]


@pytest.mark.parametrize(("language", "female", "male"), PAIRS)
def test_either_version_gives_both(language, female, male):
    swap = GenderSwap(load_pack(language))
    for text in (female, male):
        versions = swap.versions(text)
        assert (versions.female, versions.male) == (female, male)


@pytest.mark.parametrize(
    "text", ["putzte das Zimmer mit Talent.", "wollte pünktlich sein.", "kam aus Berlin.", ""]
)
def test_words_that_only_look_gendered_stay(text):
    versions = GenderSwap(load_pack("de")).versions(text)
    assert (versions.female, versions.male, versions.words) == (text, text, set())


@pytest.mark.parametrize("language", shipped_languages())
def test_every_probe_has_something_to_swap(language):
    swap = GenderSwap(load_pack(language))
    assert [p for p in swap.probes if swap.versions(p).female == swap.versions(p).male] == []
