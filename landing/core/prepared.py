"""Queries that are compiled once, for submits and imports. The ORM takes longer to compile one than SQL to run it."""

import json
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Expression, Model, QuerySet
from django.db.models.expressions import DatabaseDefault
lazy import psycopg


class _Parameter(Expression):
    """Stands for the value of the lookup `name` in a compiled query's parameters."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        if not self.name.endswith("__in"):
            return "%s", (self,)
        function = "json_each(%s)" if connection.vendor == "sqlite" else "jsonb_array_elements_text(%s::jsonb)"
        return f"(SELECT value FROM {function})", (self,)


def select_objects[M: Model](
    model: type[M], *, order_by: str = "pk", limit: int | None = None, **lookups: Any
) -> list[M]:
    """Return `filter(**lookups).order_by(order_by)[:limit]`. A lookup compares a field with a value other than None."""
    if not count_objects(model, limit=1, **lookups):  # Most find nothing, and `raw` takes long to set up.
        return []
    sql, parameters = _compile_select(model, tuple(lookups), order_by, limit)
    return list(model._default_manager.raw(sql, _bind_parameters(parameters, lookups)))


def select_rows(model: type[Model], fields: tuple[str, ...], **lookups: Any) -> list[Any]:
    """Return `filter(**lookups).values_list(*fields)` in any order, with the values as the driver returns them.

    An `__in` lookup takes a list of strings, of any length. An `__isnull` lookup must be True.
    """
    sql, parameters = _compile_values(model, fields, tuple(lookups))
    return _fetch_rows(sql, _bind_parameters(parameters, lookups))


def count_objects(model: type[Model], *, limit: int, **lookups: Any) -> int:
    """Return `filter(**lookups)[:limit].count()`."""
    sql, parameters = _compile_select(model, tuple(lookups), None, limit)
    return int(_fetch_rows(f"SELECT COUNT(*) FROM ({sql}) AS matches", _bind_parameters(parameters, lookups))[0][0])


def insert_object(instance: Model, on_conflict_sql: str = "") -> bool:
    """Insert `instance` as `save` does, but send no signals. Return False if `on_conflict_sql` skipped it."""
    database = connections[DEFAULT_DB_ALIAS]  # `connection` is a proxy, which is slow for each field.
    fields, sql = _compile_insert(type(instance))
    for field in fields:
        if isinstance(getattr(instance, field.attname), DatabaseDefault):
            setattr(instance, field.attname, field.db_default)
    values = [field.get_db_prep_save(field.pre_save(instance, True), database) for field in fields]
    if rows := _fetch_rows(f"{sql} {on_conflict_sql} RETURNING id", values):
        instance.pk, instance._state.adding, instance._state.db = rows[0][0], False, database.alias
    return bool(rows)


def _fetch_rows(sql: str, values: list[Any]) -> list[Any]:
    database = connections[DEFAULT_DB_ALIAS]
    if database.in_atomic_block:  # Django's cursor would take longer than the statement.
        database.validate_no_broken_transaction()
        with database.wrap_database_errors:
            if database.vendor == "sqlite":
                return list(database.connection.execute(sql.replace("%s", "?"), values))
            # Unlike Django's cursor, this one lets the server keep the plan of a statement.
            return psycopg.Cursor(database.connection).execute(sql.encode(), values).fetchall()
    with database.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


@cache
def _compile_select(
    model: type[Model], lookups: tuple[str, ...], order_by: str | None, limit: int | None
) -> tuple[str, tuple[Any, ...]]:
    queryset = _filter_by_parameters(model, lookups)
    selection = queryset.order_by(order_by) if order_by else queryset.order_by().values("pk")
    return selection[:limit].query.sql_with_params()


@cache
def _compile_values(
    model: type[Model], fields: tuple[str, ...], lookups: tuple[str, ...]
) -> tuple[str, tuple[Any, ...]]:
    return _filter_by_parameters(model, lookups).order_by().values_list(*fields).query.sql_with_params()


def _filter_by_parameters(model: type[Model], lookups: tuple[str, ...]) -> QuerySet[Any]:
    return model._default_manager.filter(**{name: name.endswith("__isnull") or _Parameter(name) for name in lookups})


@cache
def _compile_insert(model: type[Model]) -> tuple[list[Any], str]:
    fields: list[Any] = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    return fields, f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"


def _bind_parameters(parameters: tuple[_Parameter, ...], lookups: dict[str, Any]) -> list[Any]:
    values, adapt_value = (lookups[parameter.name] for parameter in parameters), connection.ops.adapt_unknown_value
    return [json.dumps(value) if isinstance(value, list) else adapt_value(value) for value in values]
