"""A table at a limit is read, and one past it is refused before its cells are made."""

import csv
import io
import json
import random

import pytest

from studies.core.errors import InputError
from studies.core.tables import ID, limits
from studies.core.tables.delimited import parse_delimited
from studies.core.tables.text_file import Text
from studies.core.tables.workbooks import check_part
from tests.studies.tables.test_reading import read, text_of, xlsx

FORMS = {
    "csv": text_of,
    "quoted csv": lambda rows: text_of(rows, quoting=1, delimiter=";"),
    "spaces": lambda rows: text_of(rows, quoting=1, delimiter=" "),
    "loose quotes": lambda rows: text_of(rows).replace(",1,", ',1",'),
    "UTF-16": lambda rows: text_of(rows).encode("utf-16"),
    "jsonl": lambda rows: "\n" + "\n".join(map(json.dumps, objects(rows))),
    "xlsx": lambda rows: xlsx(A=rows),
}


def objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def table(rows=4, columns=4, length=30):
    header = ["id", "label", "text", *(f"c{n}" for n in range(columns - 3))]
    body = [[str(n), "1", 'a "b", {c}: \\', *["x"] * (columns - 3)] for n in range(rows)]
    body[-1][2] = 'ä"\\' * 10 + "y" * (length - 30)
    return [header, *body]


def unreachable(*arguments, **options):
    pytest.fail("The cells were made.")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("limit", "value", "past", "message"),
    [
        ("ROWS", 4, {"rows": 5}, "limit of 4 rows"),
        ("CELLS", 16, {"columns": 5}, "limit of 16 cells"),
        ("CELL_LENGTH", 30, {"length": 31}, r"(row 5: a cell|yy?\") is longer than the limit"),
    ],
)
def test_a_table_at_a_limit_is_read_and_one_past_it_is_refused_early(
    monkeypatch, form, limit, value, past, message
):
    monkeypatch.setattr(limits, f"MAX_{limit}", value)
    monkeypatch.setattr(limits, "MAX_ROW_LENGTH", 1000 if form == "xlsx" else 200)
    assert len(read(FORMS[form](table())).rows) == 4
    for parser in ("delimited.unguard", "records._cell", "workbooks._lines"):
        monkeypatch.setattr(f"studies.core.tables.{parser}", unreachable)
    with pytest.raises(InputError, match=message):
        read(FORMS[form](table(**past)))


@pytest.mark.parametrize("form", FORMS)
def test_a_thousand_columns_are_read_and_one_more_is_not(form):
    assert len(read(FORMS[form](table(columns=1000))).header) == 1000
    with pytest.raises(InputError, match=r"row [12]: more than the limit of 1,000 columns"):
        read(FORMS[form](table(columns=1001)))


@pytest.mark.parametrize("form", ["csv", "quoted csv", "jsonl"])
def test_a_cell_far_down_is_named_by_its_row(form):
    with pytest.raises(InputError, match="row 20001: a cell is longer"):
        read(FORMS[form](table(rows=20_000, length=20_001)))


def test_a_row_of_a_json_list_is_named_by_its_place():
    with pytest.raises(InputError, match="row 4: a cell is longer"):
        read(json.dumps(objects(table(length=20_001))))


@pytest.mark.parametrize("start", ["id,label,text\n", '{"id": [', '{"id": "'])
def test_an_endless_row_is_refused(start):
    with pytest.raises(InputError, match="the row is longer than the limit of 2 MB"):
        read(start + "1," * 1_000_001)


@pytest.mark.parametrize(("row", "end"), [("1,", "\r\n"), ('"\n",', "\n"), ('{"id":1}', "\n")])
def test_a_row_may_be_exactly_as_long_as_the_limit(monkeypatch, row, end):
    monkeypatch.setattr(limits, "MAX_ROW_LENGTH", 40)

    def file(length):
        if row.startswith("{"):
            return (row + end) * 50 + row.replace(":", ":".ljust(length - 7)) + end + row
        return "a,id" + end + ("1,1" + end) * 49 + row.ljust(length, "1") + end + "1,1\n" * 2

    assert len(read(file(40), [ID]).rows) == 52
    with pytest.raises(InputError, match="row 51: the row is longer"):
        read(file(41), [ID])


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_reading_stops_at_the_first_row_past_a_limit(monkeypatch, form):
    monkeypatch.setattr(limits, "MAX_ROWS", 3)
    with pytest.raises(InputError, match="limit of 3 rows"):
        read(FORMS[form](table()) + '\n"never closed')


def test_the_runs_of_a_formatted_text_are_no_rows_or_cells(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 0)
    cell = b'<c r="A1"><is><r><rPr><color/><i/></rPr><t>a</t></r></is></c>'
    check_part(io.BytesIO(b"<row>" + cell * 3 + b"</row>"), "a")
    with pytest.raises(InputError, match="0 rows"):
        check_part(io.BytesIO((b"<row>" + cell + b"</row>") * 2), "a")


@pytest.mark.parametrize("separator", ",\t ")
def test_no_jumble_of_marks_is_refused_at_its_own_size(monkeypatch, separator):
    rng, compared = random.Random(0), 0
    pieces = ["a", "a", "é", '"', '"a"', '"a\nb"', separator, separator, " ", "\n", "\r\n"]
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=12))
        rows = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
        )
        try:
            lines = [cells for cells in rows if "".join(cells).strip()]
        except csv.Error:
            continue
        with monkeypatch.context() as patch:
            patch.setattr(limits, "MAX_ROWS", len(lines) - 1)
            patch.setattr(limits, "MAX_COLUMNS", max(map(len, lines), default=0))
            patch.setattr(limits, "MAX_CELL_LENGTH", max(map(len, sum(lines, [""]))))
            parsed, _ = parse_delimited(Text("a", text.encode(), "utf-8", "UTF-8"), separator)
        assert len(parsed) == len(lines)
        compared += 1
    assert compared > 500


def test_a_comment_among_json_lines_is_no_row(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 1)
    text = '{"id": 1}\n// {"id": 2}\n'
    assert len(read(text, [ID]).rows) == 1
    with pytest.raises(InputError, match="1 rows"):
        read(text.replace("//", ""), [ID])
