"""Inserts hundreds of thousands of rows while other writers wait.

`bulk_create` spends most of its time on preparing values, inside the transaction. Here that is a
step of its own, which can come before it.
"""

import json
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models

VALUES_PER_QUERY = 10_000
Plain = str | int | float | None


def prepared(instance: models.Model) -> dict[str, Plain]:
    """Each column but the key, as the database takes it. Times that saving would set may be set."""
    connection, values = connections[DEFAULT_DB_ALIAS], {}
    fields: Any = instance._meta.concrete_fields
    for field in fields:
        value = getattr(instance, field.attname)
        if value is None:
            value = field.pre_save(instance, add=True)
        if value is not None and isinstance(field, models.JSONField):
            value = json.dumps(value, cls=field.encoder)
        elif value is not None:
            value = field.get_db_prep_save(value, connection)
        if not field.primary_key:
            values[field.column] = value if isinstance(value, Plain) else str(value)
    return values


def insert(
    model: type[models.Model], columns: Iterable[str], rows: Iterable[Sequence[Plain]]
) -> list[int]:
    """Returns the keys that the rows got, in their order."""
    connection, rows = connections[DEFAULT_DB_ALIAS], iter(rows)
    table, *names = map(connection.ops.quote_name, (model._meta.db_table, *columns))
    statement = f"INSERT INTO {table} ({', '.join(names)}) VALUES {{}} RETURNING id"
    places, keys = f"({', '.join(['%s'] * len(names))})", []
    with connection.cursor() as cursor:
        while chunk := list(islice(rows, VALUES_PER_QUERY // len(names))):
            cursor.execute(statement.format(", ".join([places] * len(chunk))), [*chain(*chunk)])
            keys += sorted(key for (key,) in cursor.fetchall())
    return keys


def insert_like(
    example: models.Model, columns: Sequence[str], rows: Iterable[Sequence[Plain]]
) -> list[int]:
    """Rows that differ from the example in those columns alone."""
    shared = {name: value for name, value in prepared(example).items() if name not in columns}
    rest = tuple(shared.values())
    return insert(type(example), [*columns, *shared], ((*row, *rest) for row in rows))
