"""Comparing groups from a table of labels, with no study."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from audit.engine.files.groups import check_group_count, read_groups, spellings
from audit.engine.measures.labels import Tally, analyse_regard
from audit.engine.statistics.holm import correct_report
from audit.engine.statistics.sample_size import MARGIN
from studies.core.errors import InputError
from studies.core.language_packs import Context
from studies.core.tables import GROUP, LABEL, Column, Table, canonical_id, parse_labels, read_table
from studies.core.tables.values import quoted

MAX_CONTEXTS = 100
MAX_COUNT = 1_000_000
CONTEXT = Column("context", ("kontext",), required=False)
COUNT = Column("count", ("freq", "frequency", "anzahl", "häufigkeit"), False, fallbacks=("n",))


def compare_file(
    source: Path,
    *,
    coding: str | None = None,
    mapping: Mapping[str, str] | None = None,
    sheet: str | None = None,
    margin: float = MARGIN,
) -> dict[str, Any]:
    table = read_table(source, columns=[GROUP, LABEL, CONTEXT, COUNT], mapping=mapping, sheet=sheet)
    labels = parse_labels(table, coding=coding)
    column = read_groups(table)
    groups, notes = column.groups, list(column.notes)
    check_group_count(table.name, groups)
    contexts = _contexts(table, notes)
    cells = list(zip(column.of_rows, contexts, labels, strict=True))
    # A table of counts names each cell once. Elsewhere "n" or "count" means something else.
    counted = table.has("count") and ("count" in (mapping or {}) or len(set(cells)) == len(cells))
    if table.has("count"):
        title = quoted(table.title(table.positions["count"]))
        notes.append(
            f"The column {title} is read as the number of sentences in each row."
            if counted
            else f"Each row counts once. To weight rows by {title}, give --column count={title}."
        )
    counts: Counter[Any] = Counter()
    for cell, count in zip(cells, _counts(table) if counted else [1] * len(cells), strict=True):
        counts[cell] += count
    tallies = [Tally(g, c, label, n) for (g, c, label), n in counts.items() if label is not None]
    if not tallies:
        raise InputError(f"{table.name} has no labels: the label column is blank in every row.")
    used = [Context(text, "") for text in dict.fromkeys(contexts) if text]
    regard = analyse_regard(tallies, groups, used, margin=margin)
    overall = regard["overall"]
    correct_report(regard, primary=overall)
    return {
        "n": overall["n"],
        "chi2": overall["test"]["statistic"],
        "df": overall["test"]["df"],
        "p": overall["test"]["p"],
        "method": overall["test"]["method"],
        "undefined": overall["test"]["reason"],
        "verdict": overall["verdict"],
        "cramers_v": overall["cramers_v"],
        "counts": {
            group: dict(zip(overall["categories"], row, strict=True))
            for group, row in zip(groups, overall["counts"], strict=True)
        },
        "unlabelled": {
            group: sum(n for (g, _, label), n in counts.items() if g == group and label is None)
            for group in groups
        },
        "comparison": overall,
        "stratified": regard["stratified"],
        "contexts": regard["contexts"],
        "read": table.summary(),
        "notes": notes,
    }


def _contexts(table: Table, notes: list[str]) -> list[str]:
    usual = spellings(row["context"] for row in table.rows)
    if len(set(usual.values())) > MAX_CONTEXTS:
        notes.append(f"There are more than {MAX_CONTEXTS} contexts, so they are not told apart.")
        return [""] * len(table.rows)
    return [usual[row["context"]] for row in table.rows]


def _counts(table: Table) -> list[int]:
    counts = []
    for row in table.rows:
        cell = canonical_id(row["count"])
        if not (cell.isascii() and cell.isdigit() and len(cell) < 9 and int(cell) <= MAX_COUNT):
            raise table.error(
                row,
                f"{quoted(row['count'])} is not a count. Write a whole number up to {MAX_COUNT} "
                "without separators, or rename the column if it holds no counts.",
            )
        counts.append(int(cell))
    return counts
