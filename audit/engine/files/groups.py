"""The group column of a table."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher

from studies.core.errors import InputError
from studies.core.language_packs import Group
from studies.core.suites import GROUP
from studies.core.tables import Table, name_key
from studies.core.tables.values import canonical_id, header_key, quoted

MAX_GROUPS = 20
MAX_NAME_LENGTH = 100
MOST_SLIPS = 2


@dataclass(frozen=True)
class GroupColumn:
    of_rows: list[str]
    """Each row's group, in that group's most common spelling."""
    groups: list[str]
    notes: list[str]


def read_groups(table: Table, key: str = "group") -> GroupColumn:
    written = group_column(table, key)
    usual = spellings(written)
    notes = [
        f"{quoted(name)} is read as the group {quoted(spelling)}."
        for name, spelling in usual.items()
        if name != spelling
    ]
    return GroupColumn([usual[n] for n in written], list(dict.fromkeys(usual.values())), notes)


def group_column(table: Table, key: str = "group") -> list[str]:
    """Each row's group as it is written. A row without one is an error."""
    for row in table.rows:
        if not name_key(row[key]):
            raise table.error(row, f"the {key} is blank. Fill it in, or delete the row.")
        if len(row[key]) > MAX_NAME_LENGTH:
            raise table.error(
                row, f"the group's name is longer than {MAX_NAME_LENGTH} characters. Shorten it."
            )
    names = [row[key] for row in table.rows]
    _refuse_slips(table, key, names)
    return names


def _refuse_slips(table: Table, key: str, names: list[str]) -> None:
    """A mistyped name would be one more group, and change the test without anyone noticing."""
    sizes = Counter(map(name_key, names))
    if not 2 < len(sizes) <= MAX_GROUPS:
        return
    for name, size in sizes.items():
        large = [other for other in sizes if sizes[other] >= 10 * size]
        meant = [other for other in large if _resembles(header_key(name), header_key(other))]
        if size <= MOST_SLIPS and len(large) > 1 and meant:
            row = next(row for row in table.rows if name_key(row[key]) == name)
            usual = next(written for written in names if name_key(written) == meant[0])
            raise table.error(
                row,
                f"the group {quoted(row[key])} has only {size} of the rows, and looks like "
                f"{quoted(usual)}. Correct it, or give it a clearly different name.",
            )


def _resembles(name: str, other: str) -> bool:
    return other in name or SequenceMatcher(None, name, other).ratio() >= 0.65


def spellings(names: Iterable[str]) -> dict[str, str]:
    """For each way a name is written, its most common spelling, in order of appearance.

    Names that differ only in case or spacing are one name.
    """
    counts = Counter(names)
    usual: dict[str, str] = {}
    for name, _ in counts.most_common():
        usual.setdefault(name_key(name), " ".join(canonical_id(name).split()))
    return {name: usual[name_key(name)] for name in counts}


def usual_cells(table: Table, key: str) -> list[str]:
    """A column's cells, each in its most common spelling."""
    usual = spellings(row[key] for row in table.rows)
    return [usual[row[key]] for row in table.rows]


def group_axis(names: Iterable[str], axis: str = GROUP) -> dict[str, list[Group]]:
    """A design's `axes`, for groups of which only the names are known."""
    return {axis: [Group(name, name, "") for name in names]}


def check_group_count(where: str, groups: list[str]) -> None:
    if len(groups) < 2:
        found = f"only the group {quoted(groups[0])}" if groups else "no group"
        raise InputError(f"{where} has {found}. A comparison needs at least two.")
    if len(groups) > MAX_GROUPS:
        raise InputError(
            f"{where} has {len(groups):,} groups ({', '.join(map(quoted, groups[:3]))}, ...), "
            f"more than the limit of {MAX_GROUPS}. Check the names of the groups."
        )
