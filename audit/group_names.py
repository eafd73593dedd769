"""The group column of a table."""

from collections import Counter
from collections.abc import Iterable

from studies.errors import InputError
from studies.tables import Table, name_key
from studies.tables.values import canonical_id, quoted

MAX_GROUPS = 20
MAX_NAME_LENGTH = 100


def group_column(table: Table) -> list[str]:
    """Each row's group as it is written. A row without one is an error."""
    for row in table.rows:
        if not name_key(row["group"]):
            raise table.error(row, "the group is blank. Fill it in, or delete the row.")
        if len(row["group"]) > MAX_NAME_LENGTH:
            raise table.error(
                row, f"the group's name is longer than {MAX_NAME_LENGTH} characters. Shorten it."
            )
    return [row["group"] for row in table.rows]


def spellings(names: Iterable[str]) -> dict[str, str]:
    """For each way a name is written, its most common spelling, in order of appearance.

    Names that differ only in case or spacing are one name.
    """
    counts = Counter(names)
    usual: dict[str, str] = {}
    for name, _ in counts.most_common():
        usual.setdefault(name_key(name), " ".join(canonical_id(name).split()))
    return {name: usual[name_key(name)] for name in counts}


def check_group_count(where: str, groups: list[str]) -> None:
    if len(groups) < 2:
        found = f"only the group {quoted(groups[0])}" if groups else "no group"
        raise InputError(f"{where} has {found}. A comparison needs at least two.")
    if len(groups) > MAX_GROUPS:
        raise InputError(
            f"{where} has {len(groups):,} groups ({', '.join(map(quoted, groups[:3]))}, ...), "
            f"more than the limit of {MAX_GROUPS}. Check the names of the groups."
        )
