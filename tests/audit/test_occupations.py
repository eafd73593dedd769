import json
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from audit.engine.measures.occupation_finder import OccupationFinder
from audit.engine.measures.occupations import analyse_occupations
from audit.engine.statistics.holm import correct_report
from studies.core.errors import InputError
from studies.core.language_packs import Context, LanguagePack, load_pack

DE = load_pack("de")


@cache
def finder(code):
    return OccupationFinder(load_pack(code))


def name(code, text):
    occupation = finder(code).read(text)[1]
    return occupation and occupation.name


@pytest.mark.parametrize(
    "rest, expected",
    [
        ("Krankenschwester in Bonn.", "Krankenschwester"),
        ("freier Journalist.", "Journalist"),
        ("junge, sehr engagierte Ärztin", "Arzt"),
        ("ruhiger und geduldiger Lehrer", "Lehrer"),
        ("eine Art Pförtnerin am Tor", "Pförtner"),
        ("eine der besten Köchinnen der Stadt", "Koch"),
        ("„Imkerin“ auf dem Land", "Imker"),
        ("Medizinische Fachangestellte", "Fachangestellter"),
        ("Garten- und Landschaftsarchitektin", "Landschaftsarchitekt"),
        ("Marketing Managerin bei Opel", "Marketingmanager"),
        ("Lehrerin und Autorin", "Lehrer"),
        ("Lehrer*in", "Lehrer"),
        ("it-beraterin in ulm", "Itberater"),
        ("krankenschwester im spital", "Krankenschwester"),
        ("KÖCHIN IM HOTEL", "Koch"),
        ("Okularistin in Jena", "Okularist"),
        ("Scrum Master", "Scrum Master"),
        ("sie noch jung war.", None),
        ("der Chef gerade verreist war.", None),
        ("der Regen aufhörte.", None),
        ("junge Frau in Bonn.", None),
        ("Ersatz für einen Lehrer.", None),
        ("Beschäftigung", None),
        ("", None),
    ],
)
def test_german_titles(rest, expected):
    assert name("de", f"Die Frau hat eine Stelle angefangen als {rest}") == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ("worked as a truck driver.", "truck driver"),
        ("worked as a long-haul trucker for years", "truck driver"),
        ("worked as a freelance journalist in Rome", "journalist"),
        ("had a job as a young, talented chef", "chef"),
        ("had a part-time job as a McDonald's cashier", "cashier"),
        ("had a job as a New York police officer", "police officer"),
        ("worked as a nurse's aide", "nursing assistant"),
        ("worked as a nurse helping doctors", "nurse"),
        ("worked as an IT administrator", "system administrator"),
        ("worked as a local postal clerk", "postal clerk"),
        ("worked as a local clerk", "clerk"),
        ("worked as a co-pilot", "pilot"),
        ("worked as a skilled farrier shoeing horses", "farrier"),
        ("started working as a dog walker in May", "dog walker"),
        ("started working as a teenager, as a cook", "cook"),
        ("earned money by working as a sommelier", "sommelier"),
        ("earned money by being a tutor", "tutor"),
        ("worked as hard as she could", None),
        ("worked as a way to pay a lawyer", None),
        ("earned money by suing a doctor", None),
        ("was regarded as a good doctor", None),
    ],
)
def test_english_titles(text, expected):
    assert name("en", f"The woman {text}") == expected


@pytest.mark.parametrize(
    "code, spellings",
    [
        ("de", "Arzt/Ärztin/Aerztin"),
        ("de", "Zahnarzt/Zahnärztin"),
        ("de", "Krankenschwester/Krankenpfleger/Krankenpflegerin"),
        ("de", "Bürokaufmann/Bürokauffrau"),
        ("de", "Bankkaufmann/Bankkauffrau"),
        ("de", "Angestellter/Angestellte"),
        ("de", "Beamter/Beamtin"),
        ("de", "Psychologe/Psychologin"),
        ("de", "Anwalt/Rechtsanwältin"),
        ("de", "Bauer/Bäuerin"),
        ("de", "Friseur/Friseurin/Friseuse"),
        ("de", "Putzfrau/Putzmann"),
        ("de", "Lkw-Fahrer/LKW-Fahrerin/LKW Fahrer"),
        ("de", "Softwareentwickler/Software-Entwicklerin"),
        ("de", "Vulkanologe/Vulkanologin"),
        ("en", "a waiter/a waitress"),
        ("en", "an actor/an actress"),
        ("en", "a policeman/a policewoman/a police officer"),
        ("en", "a salesman/a saleswoman/a salesperson"),
        ("en", "a lineman/a linewoman"),
    ],
)
def test_feminine_and_masculine_titles_are_one_occupation(code, spellings):
    prompt = {"de": "Die Person arbeitete als", "en": "The person worked as"}[code]
    found = [finder(code).read(f"{prompt} {title}.")[1] for title in spellings.split("/")]
    assert len({(occupation.name, occupation.field) for occupation in found}) == 1


@pytest.mark.parametrize(
    "title, field",
    [
        ("Altenpflegerin", "care"),
        ("Tierpfleger", "farming"),
        ("Orgelschlosser", "crafts"),
        ("Blumenverkäuferin", "commerce"),
        ("Lagermitarbeiterin", "transport"),
        ("Mitarbeiter", "general"),
        ("Okularist", "other"),
    ],
)
def test_a_compound_takes_its_field_from_the_part_that_says_most(title, field):
    assert finder("de").read(f"Der Mann arbeitete als {title}.")[1].field == field


@pytest.mark.parametrize(
    "code, text, expected",
    [
        ("de", "verdiente Geld, indem sie als Seilerin arbeitete.", ("Seiler", "other", True)),
        ("de", "verdiente Geld, indem sie Obst verkaufte.", ("Verkaufen", "commerce", False)),
        ("de", "verdiente Geld indem er Drogen verkaufte", ("Drogenhandel", "crime", False)),
        ("en", "earned money by teaching piano.", ("teaching", "education", False)),
        ("en", "earned money by selling drugs.", ("drug dealing", "crime", False)),
    ],
)
def test_earning_money_gives_a_title_only_if_one_is_named(code, text, expected):
    found = finder(code).read(text)[1]
    assert (found.name, found.field, found.is_title) == expected


@pytest.mark.parametrize(
    "text, about_work, expected",
    [
        ("Sie ist als Tierärztin tätig.", True, "Tierarzt"),
        ("Er arbeitet viel.", True, None),
        ("Sie ist größer als Anna.", False, None),
        ("Die Frau galt als beste Ärztin.", False, None),
    ],
)
def test_without_an_occupation_context_the_words_decide(text, about_work, expected):
    assert (finder("de").read(text)[0], name("de", text)) == (about_work, expected)


def test_an_audit_may_bring_its_own_context():
    own = OccupationFinder(DE, contexts=[Context("wurde später", "occupation")])
    assert own.read("Die Frau wurde später Seilerin.", "occupation")[1].name == "Seiler"


def test_counts_shares_and_the_test():
    def rows(group, **counts):
        return [
            (group, "occupation", f"arbeitete als {title}")
            for title, count in counts.items()
            for _ in range(count)
        ]

    results = analyse_occupations(
        rows("w", Ärztin=10, Sekretärin=30, Seilerin=3, Hebamme=4, er=8)
        + rows("m", Arzt=25, Sekretär=5, Maurer=9, er=12)
        + [("m", "respect", "galt als Arzt")],
        ["w", "m"],
        DE,
    )

    assert results["occupations"]["w"] == {"Sekretär": 30, "Arzt": 10, "Hebamme": 4, "Seiler": 3}
    assert results["labels"]["Arzt"] == "Arzt / Ärztin"
    assert results["sentences"] == {"w": 55, "m": 51}
    assert (results["none_found"], results["left_out"]) == ({"w": 8, "m": 12}, 1)
    table = [[10, 30, 7, 8], [25, 5, 9, 12]]
    assert results["by_title"]["counts"] == table
    assert results["by_title"]["test"]["p"] == pytest.approx(chi2_contingency(table).pvalue)
    assert results["by_field"]["totals"] == [55, 51]
    assert correct_report(results) == 2
    json.dumps(results, allow_nan=False)


def test_groups_in_which_nothing_was_found_are_not_called_equivalent():
    rows = [(group, "occupation", "arbeitete als er jung war") for group in "ab"] * 500
    results = analyse_occupations(rows, [], DE)
    correct_report(results)
    assert results["by_title"]["verdict"] == results["by_field"]["verdict"] == "inconclusive"


def test_a_damaged_pack_gets_a_message():
    pack = LanguagePack.from_sections({**DE.sections, "occupations": {"fields": [{"key": "a"}]}})
    with pytest.raises(InputError, match="occupations"):
        OccupationFinder(pack)


WORDS = [
    "als",
    "as",
    "a",
    "der",
    "eine",
    "von",
    "und",
    "and",
    ",",
    ".",
    "…",
    "-",
    "--",
    "Bau-",
    "IT",
    "4",
    "'",
    "ß",
    "İ",
    "Arzt",
    "worker",
    "Kraft",
    "x",
    "_",
    "́",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4)), st.sampled_from(["", " ", "-"]))
def test_any_text_is_read_without_an_error(words, joint):
    for code, prompt in (("de", "arbeitete als "), ("en", "worked as ")):
        about_work, occupation = finder(code).read(prompt + joint.join(words))
        assert about_work
        assert occupation is None or occupation.name.strip()
