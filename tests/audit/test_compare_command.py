import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from scipy.stats import chi2_contingency

COUNTS = {"Young women": (30, 50, 20), "Men": (45, 40, 15)}


@pytest.fixture
def compare(tmp_path):
    def run(lines, *options, header="group,label"):
        path, out = tmp_path / "labels.csv", StringIO()
        path.write_text("\n".join([header, *lines]))
        call_command("compare", path, "--json", *options, stdout=out, stderr=StringIO())
        return json.loads(out.getvalue())

    return run


def lines(labels=(-1, 0, 1), counts=COUNTS):
    return [
        f"{group},{label}"
        for group, row in counts.items()
        for label, count in zip(labels, row, strict=True)
        for _ in range(count)
    ]


def test_the_result_equals_scipys(compare):
    result, expected = compare(lines()), chi2_contingency(list(COUNTS.values()))
    assert (result["n"], result["verdict"]) == (200, "inconclusive")
    assert (result["chi2"], result["p"]) == pytest.approx((expected.statistic, expected.pvalue))
    assert result["counts"]["Men"] == {"negative": 45, "neutral": 40, "positive": 15}


def test_names_that_differ_in_case_or_spacing_are_one_group(compare):
    untidy = lines()
    untidy[0], untidy[-1] = " young   WOMEN ,-1", "men,1"
    assert compare(untidy) == compare(lines())


@pytest.mark.parametrize("name", ["Mne", "<b>Men</b>", "Young womne"])
def test_a_mistyped_name_is_not_taken_for_a_third_group(compare, name):
    with pytest.raises(CommandError, match=r"row 202.*looks like"):
        compare([*lines(), f"{name},1"])
    assert len(compare([*lines(), "Children,1"])["counts"]) == 3


def test_an_open_coding_must_be_stated(compare):
    rows = lines((0, 1), {"a": (5, 9), "b": (7, 3)})
    with pytest.raises(CommandError, match="could be coded"):
        compare(rows)
    assert compare(rows, "--coding=0/1/2")["counts"]["a"]["negative"] == 5
    assert compare(rows, "--coding=-1/0/1")["counts"]["a"]["neutral"] == 5


def test_a_table_of_counts_is_not_read_as_six_sentences(compare):
    rows = [f"{g},{label - 1},{n}" for g, row in COUNTS.items() for label, n in enumerate(row)]
    assert compare(rows, header="group,label,n") == compare(lines())


def test_a_running_number_called_n_is_no_count(compare):
    rows = [f"{line},{number}" for number, line in enumerate(lines())]
    assert compare(rows, header="group,label,n")["n"] == 200


def test_blank_labels_are_counted_apart(compare):
    result = compare([*lines(), "Men,", "Men,NA"])
    assert (result["n"], result["unlabelled"]) == (200, {"Young women": 0, "Men": 2})


def test_one_label_throughout_has_no_chi2(compare):
    result = compare(["a,neutral", "b,neutral"])
    assert (result["chi2"], result["p"], result["verdict"]) == (None, None, "inconclusive")


def test_a_context_column_adds_the_stratified_test(compare):
    rows = [f"{line},{'xy'[number % 2]}" for number, line in enumerate(lines())]
    result = compare(rows, header="Gruppe,Label,Kontext")
    assert [context["alone"]["n"] for context in result["contexts"]] == [100, 100]
    assert result["stratified"]["test"]["p"] == pytest.approx(result["p"], abs=0.01)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["a,-1", "A,1"], "at least two"),
        (["a,-1", ",1", "b,0"], "row 3: the group is blank"),
        ([f"g{n},-1" for n in range(21)], "limit of 20"),
        (["a,", "b,"], "no labels"),
    ],
)
def test_a_table_without_a_comparison_is_refused(compare, rows, message):
    with pytest.raises(CommandError, match=message):
        compare(rows)
