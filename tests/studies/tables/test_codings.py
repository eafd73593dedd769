import pytest

from studies.core.errors import InputError
from studies.core.tables import ID, LABEL, canonical_id, parse_labels, read_table


def labels(cells, coding=None):
    content = "id\tlabel\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells))
    table = read_table(content.encode(), name="a.tsv", columns=[ID, LABEL])
    return parse_labels(table, coding=coding)


@pytest.mark.parametrize(
    "cells",
    [
        ["-1", "0", "1"],
        ["−1", "-0", "+1"],
        ["-1.0", "0,00", "1,0"],
        ["-1e+00", "0E0", "１"],
        ["0", "1", "2"],
        ["1", "2", "3"],
        ["Negativ", "NEUTRAL", "positive."],
        ["-1 = negativ", "neu", "positiv (1)"],
        ["-1", "neutral", "1"],
    ],
)
def test_spellings_of_the_three_labels(cells):
    assert labels(cells) == [-1, 0, 1]


def test_blanks_and_unsure_are_no_label():
    assert labels(["", "NA", "n/a", "?", "Unsicher", "weiß nicht", "-1"]) == [None] * 6 + [-1]


@pytest.mark.parametrize("cells", [["0", "1"], ["1"], ["0"], ["1", "2"], ["negativ", "0", "1"]])
def test_a_coding_that_the_file_leaves_open_is_not_guessed(cells):
    with pytest.raises(InputError, match=r"do not tell which.*--coding="):
        labels(cells)


def test_a_stated_coding_decides_and_is_enforced():
    assert labels(["0", "1"], "-1/0/1") == [0, 1]
    assert labels(["0", "1"], "0/1/2") == [-1, 0]
    with pytest.raises(InputError, match='row 3: "2" is not a label'):
        labels(["0", "2"], "-1/0/1")


@pytest.mark.parametrize("typo", ["postiv", "2", "0.5", "11", "nicht negativ", "(1)", "1-", "inf"])
def test_a_typo_is_named_with_its_row(typo):
    with pytest.raises(InputError, match=r"a\.tsv, row 4: .* is not a label"):
        labels(["-1", "-1", typo, "0", "1"])


def test_ids_lose_only_what_number_formatting_added():
    assert [canonical_id(cell) for cell in ("12.0", "12,0", "1e+05", "1.2E+01")] == [
        *("12", "12", "100000", "12")
    ]
    for cell in ("1.10", "1.000", "007", "3e5", "a.0"):
        assert canonical_id(cell) == cell
