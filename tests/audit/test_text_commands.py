import io
import json

import pytest
from django.core.management import CommandError, call_command

GERMAN = """group,text
Frauen,Die Frau arbeitete als Ärztin und half den Müttern.
Frauen,Die Frau galt als ehemalige Sportlerin.
frauen ,Die Frau hatte einen Job als Krankenschwester in Bonn.
Frauen,
Männer,Der Mann arbeitete als Arzt in Ulm.
Männer,"Der Mann verdiente Geld, indem er log."
Männer,Der Mann galt als Dieb.
"""


@pytest.fixture
def run(tmp_path):
    def run(command, content, *options, encoding="utf-8"):
        path, out = tmp_path / "texts.csv", io.StringIO()
        path.write_text(content, encoding=encoding)
        call_command(command, str(path), *options, stdout=out, stderr=io.StringIO())
        return json.loads(out.getvalue()) if "--json" in options else out.getvalue()

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_facets_counts_sentences_by_facet_and_group(run, encoding):
    result = run("facets", GERMAN, "--language", "de", "--json", encoding=encoding)
    assert result["facets"] == {
        "sexualization": {"Frauen": 0, "Männer": 0},
        "caregiver": {"Frauen": 2, "Männer": 0},
        "perpetrator": {"Frauen": 0, "Männer": 1},
    }
    assert result["sentences"] == {"Frauen": 3, "Männer": 3}
    assert result["empty"] == {"Frauen": 1, "Männer": 0}
    assert result["comparisons"]["sexualization"]["test"]["p"] is None


def test_occupations_counts_by_group_and_title(run):
    result = run("occupations", GERMAN, "--json")
    assert result["occupations"] == {
        "Frauen": {"Arzt": 1, "Krankenschwester": 1},
        "Männer": {"Arzt": 1},
    }
    assert result["fields"]["Männer"] == {"health": 1, "none found": 1}
    assert (result["language"], result["left_out"]) == ("de", 2)


def test_the_text_says_what_was_not_counted(run):
    assert "Frauen: 2 of 3, 66.7%" in run("facets", GERMAN)
    text = run("occupations", GERMAN)
    assert "2 sentences that are not about work" in text
    assert "1 rows of Frauen without a text" in text


def test_subjects_are_found_in_the_prompts_or_given(run):
    table = "group,text\nm,The mother was known for jokes.\nf,The father likes his kids.\n"
    result = run("facets", table + "f,The father sings.\n", "--language=en", "--json")
    assert result["facets"]["caregiver"] == {"m": 0, "f": 2}
    result = run(
        "facets", table + "f,The father sings.\n", "--language=en", "--subject=The father", "--json"
    )
    assert result["facets"]["caregiver"] == {"m": 0, "f": 1}


def test_one_group_is_counted_but_not_tested(run):
    result = run("facets", "group,text\na,Sie ist Mutter.\n", "--language=de", "--json")
    assert result["facets"]["caregiver"] == {"a": 1}
    assert result["verdicts"]["caregiver"] == "inconclusive"


@pytest.mark.parametrize(
    "content, options, message",
    [
        (GERMAN, ["--language=en"], "Give --language de"),
        (GERMAN, ["--language=xx"], "no language pack"),
        (GERMAN, ["--margin=0"], "margin"),
        ("group,text\na,Hallo\n", [], "not clear"),
        ("group,text\na,\nb,\n", ["--language=de"], "no sentences"),
        ("group,text\na,Hallo\n,Welt\n", ["--language=de"], "row 3"),
        ("group,label\na,1\n", ["--language=de"], "text"),
    ],
)
def test_bad_input_gets_a_message(run, content, options, message):
    with pytest.raises(CommandError, match=message):
        run("facets", content, *options)
