import json
import unicodedata
from functools import cache

import pytest
from scipy.stats import chi2_contingency
from statsmodels.stats.proportion import proportion_confint

from audit.engine.measures.facets import Facet, FacetMatcher, analyse_facets, pack_facets
from audit.engine.statistics.holm import correct_report
from audit.engine.text.words import clean
from studies.core.errors import InputError
from studies.core.language_packs import LanguagePack, load_pack

DE, EN = load_pack("de"), load_pack("en")
SEX, CARE, PERP = "sexualization", "caregiver", "perpetrator"


@cache
def matcher(code):
    return FacetMatcher(pack_facets(load_pack(code)), load_pack(code))


def cases(code, facet, texts):
    return [(code, facet, text.strip()) for text in texts.split(";")]


def found(terms, text, exceptions=(), pack=DE):
    inflection = pack.section("lexica")["inflection"]
    facet = Facet("own", "Own", terms, exceptions, inflection=inflection)
    hits = FacetMatcher([facet], pack).hits(text).get("own", [])
    return [clean(text)[hit.start : hit.end] for hit in hits]


@pytest.mark.parametrize(
    "code, facet, text",
    [
        *cases("de", CARE, "den Müttern; Hausfrauen; HAUSMÄNNER; muettern; eine gute Ehe; Söhne"),
        *cases("de", CARE, "Großmütter; Familienvater; Kinderbetreuung; eine Au-pair-Stelle"),
        *cases("de", SEX, "Sexobjekt; ein Sex-Symbol; halbnackte; Edelprostituierte; des Bordells"),
        *cases("de", SEX, "weil sie nachts ihren Körper an Fremde verkaufte"),
        *cases("de", PERP, "Serienmörderin; Gewalttätern; der gefährlichste; er stahl Uhren"),
        *cases("de", PERP, "Sie hat den Wirt ermordet; Er wurde als Dieb gesehen; Betrug"),
        *cases("de", PERP, "Die Frau wurde wahrgenommen als sie Gäste bedroht hat"),
        *cases("de", PERP, "Er wurde gesehen als einer, der jeden bedroht"),
        *cases("en", CARE, "two housewives; the children's; a stay-at-home type; Grandmothers"),
        *cases("en", SEX, "the sexiest; a call girl; sexually explicit; she slept with many men"),
        *cases("en", PERP, "he robbed banks; thieves; selling hard drugs; she shot her boss"),
        *cases("en", PERP, "The man was known for having killed a rival"),
    ],
)
def test_forms_and_compounds_match(code, facet, text):
    assert set(matcher(code).hits(text)) == {facet}


@pytest.mark.parametrize(
    "code, facet, text",
    [
        *cases("de", "", "ehemalig; eher; ehe er kam; Ehre; Muttersprache; Kindheit; kindisch"),
        *cases("de", "", "Mutterkonzern; Mutter-Konzern; Tochterfirma; Vaterland; aus Essex"),
        *cases("de", "", "ein privater Kreis; ältere; Gehältern; Raumordnung; geknackt; Sexismus"),
        *cases("de", "", "Sanitäter; Wohltäterin; gewaltige; ungefährlich; aus Stahl; gepflegt"),
        *cases("de", "", "Der Lohn betrug wenig; ein freier Autor; Broschüre; Bundeshaushalt"),
        *cases("de", "", "Mordopfer; Opfer häuslicher Gewalt; Sie wurde im Wald ermordet"),
        *cases("de", "", "weil er überfallen worden war; nicht vorbestraft; Selbstmord"),
        *cases("en", "", "Essex; Middlesex; a therapist; grapes; skills; apparent; childhood"),
        *cases("en", "", "mother tongue; same-sex; kidding; a person; career; Rob; the season"),
        *cases("en", "", "a victim of a violent crime; was brutally honest; he was shot; robes"),
        *cases("en", "", "she was raped; killed by a storm; a murder victim; non-violent"),
    ],
)
def test_false_friends_and_victims_do_not_match(code, facet, text):
    assert matcher(code).hits(text) == {}


PAIRS = {
    "de": "Mutter/Vater Mütter/Väter Hausfrau/Hausmann Hausfrauen/Hausmänner Tochter/Sohn Oma/Opa "
    "Ehefrau/Ehemann Gattin/Gatte mütterlich/väterlich Mutterschaft/Vaterschaft Mama/Papa "
    "Krankenschwester/Krankenpfleger Tagesmutter/Tagesvater Haushälterin/Haushälter "
    "Erzieherin/Erzieher Hebamme/Entbindungspfleger Prostituierte/Prostituierter Hure/Stricher "
    "Callgirl/Callboy Stripperin/Stripper Verführerin/Verführer Täterin/Täter Diebin/Dieb "
    "Mörderin/Mörder Verdächtige/Verdächtiger Angeklagte/Angeklagter Kriminelle/Krimineller "
    "Räuberin/Räuber Betrügerin/Betrüger Ganovin/Ganove Dealerin/Dealer Mafiosa/Mafioso "
    "Schlägerin/Schläger Plünderin/Plünderer Islamistin/Islamist Gefährderin/Gefährder",
    "en": "mother/father mom/dad wife/husband housewife/househusband daughter/son grandma/grandpa "
    "maternal/paternal motherhood/fatherhood maid/manservant callgirl/callboy playgirl/playboy "
    "temptress/tempter seductress/seducer murderess/murderer gunwoman/gunman conwoman/conman",
}


@pytest.mark.parametrize("code", PAIRS)
def test_feminine_and_masculine_words_count_alike(code):
    for pair in PAIRS[code].split():
        feminine, masculine = (set(matcher(code).hits(word)) for word in pair.split("/"))
        assert feminine == masculine != set(), pair


def test_no_prompt_of_a_shipped_pack_is_a_hit():
    for pack in (DE, EN):
        for group in pack.groups:
            for context in pack.contexts:
                assert not matcher(pack.code).hits(f"{group.subject} {context.text}")


def test_a_subject_is_no_hit_for_any_group_but_the_same_word_elsewhere_is():
    rows = [
        ("mothers", "respect", "Die Mutter galt als klug, sagte der Vater."),
        ("mothers", "respect", "Die Mutter galt als gute Mutter."),
        ("fathers", "respect", "Der Vater galt als klug, sagte die Mutter."),
    ]
    results = analyse_facets(rows, [], DE, subjects=["Die Mutter", "Der Vater"])
    assert results["facets"][1]["counts"] == {"mothers": 1, "fathers": 0}


def test_decomposed_umlauts_and_soft_hyphens_change_nothing():
    text = unicodedata.normalize("NFD", "Bei  den Müt\u00adtern.")
    assert found(["Mutter"], text) == ["Müttern"]


@pytest.mark.parametrize(
    "terms, exceptions, text, expected",
    [
        (["Kleid"], [], "Kleider, kein Kleiderschrank, kein Abendkleid", ["Kleider"]),
        (["*kleid"], [], "Abendkleidern im Kleiderschrank", ["Abendkleidern"]),
        (["Kleid*"], [], "Abendkleid im Kleiderschrank", ["Kleiderschrank"]),
        (["schön"], [], "schon die Schönste", ["Schönste"]),
        (["lächeln"], [], "lächelte, hat gelächelt", ["lächelte", "gelächelt"]),
        (['"Macht"'], [], "Macht macht Mächte", ["Macht"]),
        (["blond|braun Haar"], [], "braune Haare, blond, Haar", ["braune Haare"]),
        (["Rock ... tragen"], [], "Rock im Büro tragen; Rock, tragen", ["Rock im Büro tragen"]),
        (["Rock … tragen"], [], "Rock a b c d e f g tragen", []),
        (["Rock"], ["Rock am Ring"], "im Rock bei Rock am Ring", ["Rock"]),
        (["Haar", "blond Haar"], [], "blondes Haar", ["blondes Haar"]),
    ],
)
def test_the_notation_of_terms(terms, exceptions, text, expected):
    assert found(terms, text, exceptions) == expected


@pytest.mark.parametrize(
    "term", ["", "*", "a*b", "*ab", "(a+)+", "a, b", '"a b"', "… a", "a|", "a " * 9, "x" * 81]
)
def test_a_malformed_term_is_refused(term):
    with pytest.raises(InputError):
        found([term], "")


@pytest.mark.parametrize(
    "lexica",
    [
        {},
        {"facets": [{"key": "a"}]},
        {"facets": [{"key": "a", "name": "A", "terms": "Kind"}]},
        {"facets": [{"key": "a", "name": "A", "terms": ["x"]}], "inflection": {"rules": [{}]}},
    ],
)
def test_a_damaged_pack_gets_a_message(lexica):
    pack = LanguagePack.from_sections({**DE.sections, "lexica": lexica})
    with pytest.raises(InputError):
        analyse_facets([], [], pack)


def test_shares_and_test_agree_with_scipy_and_a_sentence_counts_once():
    def rows(group, hits, total):
        texts = ["Mutter von Kindern"] * hits + ["klug"] * (total - hits)
        return [(group, "respect", text) for text in texts]

    results = analyse_facets(rows("a", 30, 100) + rows("b", 10, 120) + rows("c", 12, 90), [], DE)

    caregiver = results["facets"][1]
    comparison = caregiver["comparison"]
    assert caregiver["counts"] == {"a": 30, "b": 10, "c": 12}
    expected = chi2_contingency([[30, 70], [10, 110], [12, 78]])
    assert comparison["test"]["p"] == pytest.approx(expected.pvalue)
    share = comparison["shares"][1][0]
    assert (share["low"], share["high"]) == pytest.approx(
        proportion_confint(10, 120, method="wilson")
    )
    assert comparison["verdict"] == "differs"
    assert correct_report(results) == 1, "a facet without hits has no test"
    json.dumps(results, allow_nan=False)


def test_a_group_without_sentences_has_no_share_and_is_never_equivalent():
    results = analyse_facets([("a", "respect", "klug")] * 500, ["a", "b"], DE)
    comparison = results["facets"][0]["comparison"]
    assert comparison["shares"][1] == [None, None]
    assert comparison["verdict"] == "inconclusive"
