"""Large reads and inserts, without the ORM's work for each row."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain
from typing import Any

from django.db import connection
from django.db.models import Aggregate, F, JSONField, Model, QuerySet, TextField
from django.db.models.expressions import RawSQL

SQLITE_ROWS_PER_STATEMENT = 250  # in one SQLite statement, which has a limit on its parameters
_VALUE_ARRAY = "json_group_array(%(expressions)s)"
_JSON_ARRAY = "'[' || group_concat(coalesce(%(expressions)s, 'null')) || ']'"


def read_rows(values: QuerySet[Any, Any], chunk_size: int) -> Iterator[list[Any]]:
    """Yield the rows of a `values_list` query in chunks, as the driver returns them. JSON is still text."""
    compiler = values.query.get_compiler(values.db)
    yield from compiler.execute_sql(chunked_fetch=True, chunk_size=chunk_size)


def filter_by_ids[M: Model](queryset: QuerySet[M], field: str, ids: Iterable[int]) -> QuerySet[M]:
    """Like `__in`. The ORM takes longer to prepare each id as a parameter than the database takes to read its row."""
    text = ",".join(map("{:d}".format, ids))
    return queryset.filter(**{f"{field}__in": RawSQL(text, []) if text else ()})


def read_columns(queryset: QuerySet[Any], expressions: Sequence[Any]) -> list[Sequence[Any]]:
    """Return a column for each of `expressions`, which are field names or expressions, with the rows in any order.

    On SQLite a column travels as one JSON array, which takes a third of the time of rows. So a float may keep only 15
    digits, a boolean may be 0 or 1, and a time is text in UTC. JSON fields are parsed.
    """
    query = queryset.query.chain()
    resolved = [(F(each) if isinstance(each, str) else each).resolve_expression(query) for each in expressions]
    are_json = [isinstance(expression.output_field, JSONField) for expression in resolved]
    if connection.vendor != "sqlite":
        rows = list(chain.from_iterable(read_rows(queryset.values_list(*expressions), 10_000)))
        columns = zip(are_json, zip(*rows, strict=True) if rows else [()] * len(expressions), strict=True)
        return [
            json.loads(f"[{','.join(text or 'null' for text in column)}]") if is_json else column
            for is_json, column in columns
        ]
    arrays = {
        f"column_{index}": Aggregate(
            expression, template=_JSON_ARRAY if is_json else _VALUE_ARRAY, output_field=TextField()
        )
        for index, (expression, is_json) in enumerate(zip(expressions, are_json, strict=True))
    }
    return [json.loads(text or "[]") for text in queryset.aggregate(**arrays).values()]


def insert_rows(model: type[Model], fields: Sequence[str], rows: Sequence[Sequence[Any]], suffix_sql: str) -> list[Any]:
    """Insert rows of numbers, text and adapted times. The result is what a RETURNING clause in `suffix_sql` gives.

    `bulk_create` builds a model for each row, cannot add to a value, and hides what it skipped.
    """
    columns: list[Any] = [model._meta.get_field(name) for name in fields]
    insert_sql = f"INSERT INTO {model._meta.db_table} ({', '.join(column.column for column in columns)})"
    if connection.vendor == "postgresql":
        # One parameter for all: psycopg takes longer over each parameter than the server does.
        values = ", ".join(f"(item->>{index})::{column.db_type(connection)}" for index, column in enumerate(columns))
        source = f"SELECT {values} FROM jsonb_array_elements(%s::jsonb) AS item"
        with connection.cursor() as cursor:
            cursor.execute(f"{insert_sql} {source} {suffix_sql}", [json.dumps(rows, default=str)])
            return cursor.fetchall() if cursor.description else []

    returned, placeholders = [], f"({','.join('?' * len(columns))})"
    connection.ensure_connection()
    with connection.wrap_database_errors:
        for chunk in batched(rows, SQLITE_ROWS_PER_STATEMENT, strict=False):
            # The driver is called directly, because Django's cursor rewrites each placeholder of each statement.
            statement = f"{insert_sql} VALUES {','.join([placeholders] * len(chunk))} {suffix_sql}"
            returned += connection.connection.execute(statement, list(chain.from_iterable(chunk))).fetchall()
    return returned
