"""Queries whose SQL is made once. Every turn runs about fifty, and the ORM spends several times longer on
building each than the database does on running it.

A prepared function runs on stand-ins, once for each combination of argument types and kind of tenant scope.
So it must only pass its positional arguments on to the ORM, and take the time as one of them. Keyword
arguments are constants, each value of which gets SQL of its own.
"""

import contextlib
import uuid
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from operator import attrgetter, methodcaller
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.models import Model, QuerySet, sql
from django.db.models.query import get_related_populators  # type: ignore[attr-defined]
from django_scopes import ScopeError, get_scope

from profiles.tenants.scoping import tenant_scope

P = ParamSpec("P")
Row = TypeVar("Row")
Change = tuple[QuerySet[Any], dict[str, Any]]
"""The rows, and their new values."""
ROWS_A_STATEMENT = 40


def select(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Prepares a query for instances, with `select_related` or not, or for `values_list`'s tuples."""

    @lru_cache(maxsize=64)
    def prepare(kinds: tuple[type, ...], **constants: Any) -> tuple[_Statement, Callable[[Any], Any]]:
        statement = _Statement(lambda values: build(*values, **constants).query, kinds)
        return statement, _reader(statement.compiler)

    def run(*arguments: Any, **constants: Any) -> list[Row]:
        values = (_tenant(), *arguments)
        statement, read = prepare(tuple(map(type, values)), **constants)
        return list(read(statement.run(values, _rows)))

    return run


def update(build: Callable[P, Change]) -> Callable[P, int]:
    """The result is the number of rows."""

    @lru_cache(maxsize=64)
    def prepare(kinds: tuple[type, ...], **constants: Any) -> _Statement:
        def query_of(values: list[Any]) -> Any:
            found, changes = build(*values, **constants)
            query: Any = found.query.chain(sql.UpdateQuery)
            query.add_update_values(changes)
            return query

        return _Statement(query_of, kinds)

    def run(*arguments: Any, **constants: Any) -> int:
        values = (_tenant(), *arguments)
        return int(prepare(tuple(map(type, values)), **constants).run(values, attrgetter("rowcount")))

    return run


def save(row: Model, *names: str) -> None:
    """Writes those fields of a row that exists, or all of them."""
    _write([row], *_saving(type(row), names))


def insert(*rows: Model, replacing: tuple[str, ...] = ()) -> None:
    """A row that exists has the fields in `replacing` written. An automatic id is not read back."""
    if not rows:
        return
    _write(rows, *_inserting(type(rows[0]), replacing))
    for row in rows:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def insert_numbered(rows: Sequence[Model]) -> list[int]:
    """Inserts a few rows in one statement, and returns the automatic ids that they got, in any order."""
    connection = connections[DEFAULT_DB_ALIAS]
    text, fields = _inserting(type(rows[0]), ())
    values = [value for row in rows for value in _values_of(row, fields, connection)]
    more = f", ({', '.join(['%s'] * len(fields))})" * (len(rows) - 1)
    return [id for (id,) in _execute(connection, f"{text}{more} RETURNING id", [values], _rows)]


def update_each(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Gives rows their own texts in few statements. Each of `rows` is an id, and a text for each column."""
    connection, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    changes = ", ".join(f'"{name}" = given.column{at}' for at, name in enumerate(columns, 2))
    for start in range(0, len(rows), ROWS_A_STATEMENT):
        some = rows[start : start + ROWS_A_STATEMENT]
        marks = ", ".join([f"(%s{', %s' * len(columns)})"] * len(some))
        text = f'UPDATE "{table}" SET {changes} FROM (VALUES {marks}) AS given WHERE id = given.column1'
        _execute(connection, text, [[_stored(value, connection) for row in some for value in row]], bool)


def delete(row: Model) -> None:
    """Deletes a row that nothing points at."""
    _write([row], f'DELETE FROM "{row._meta.db_table}" WHERE "id" = %s', [row._meta.pk])


@lru_cache(maxsize=256)
def _saving(model: type[Model], names: tuple[str, ...]) -> tuple[str, list[Any]]:
    meta = model._meta
    every = (field for field in meta.concrete_fields if not field.primary_key)
    fields: list[Any] = [*(map(meta.get_field, names) if names else every), meta.pk]
    *changed, key = (f'"{field.column}" = %s' for field in fields)
    return f'UPDATE "{meta.db_table}" SET {", ".join(changed)} WHERE {key}', fields


@lru_cache(maxsize=256)
def _inserting(model: type[Model], replacing: tuple[str, ...]) -> tuple[str, list[Any]]:
    meta = model._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns, marks = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    changes = ", ".join(f'"{name}" = EXCLUDED."{name}"' for name in replacing)
    conflict = changes and f" ON CONFLICT (id) DO UPDATE SET {changes}"
    return f'INSERT INTO "{meta.db_table}" ({columns}) VALUES ({marks}){conflict}', fields


def _write(rows: Sequence[Model], text: str, fields: Sequence[Any]) -> None:
    connection = connections[DEFAULT_DB_ALIAS]
    _execute(connection, text, [_values_of(row, fields, connection) for row in rows], bool)


def _values_of(row: Model, fields: Sequence[Any], connection: Any) -> list[Any]:
    values = []
    for field in fields:
        value = getattr(row, field.attname)
        if type(value) is uuid.UUID and type(field) in _KEYS:
            value = _stored(value, connection)
        elif type(value) is not _STORED_AS_IT_IS.get(type(field)):
            value = field.get_db_prep_save(value, connection)
        values.append(value)
    return values


def _execute(connection: Any, text: str, values: Sequence[Any], result: Callable[[Any], Any]) -> Any:
    """Runs the statement with each list of values, and returns what `result` reads from the cursor."""
    with transaction.mark_for_rollback_on_error(), connection.cursor() as cursor:
        if len(values) == 1:
            cursor.execute(text, values[0])
        else:
            cursor.executemany(text, values)
        return result(cursor)


class _Statement:
    def __init__(self, query_of: Callable[[list[Any]], Any], kinds: Sequence[type]) -> None:
        """It is built twice, on other stand-ins, so that an argument which was worked into it shows."""
        builds = []
        for start in (0, len(kinds)):
            with _stand_ins(kinds, start) as values:
                self.compiler = query_of(values[1:]).get_compiler(DEFAULT_DB_ALIAS)
            self._text, parameters = self.compiler.as_sql()
            places = {
                _stored(value, self.compiler.connection): at
                for at, value in enumerate(values)
                if isinstance(value, _VARYING)
            }
            self._slots = [(slot, places[value]) for slot, value in enumerate(parameters) if value in places]
            self._parameters = [None if value in places else value for value in parameters]
            builds.append((self._text, self._slots, self._parameters))
        if builds[0] != builds[1] or set(places.values()) != {at for _, at in self._slots}:
            raise TypeError(f"An argument, or the tenant, did not reach this SQL as given: {self._text}")

    def run(self, values: Sequence[Any], result: Callable[[Any], Any]) -> Any:
        connection, parameters = connections[DEFAULT_DB_ALIAS], list(self._parameters)
        for slot, at in self._slots:
            parameters[slot] = _stored(values[at], connection)
        return _execute(connection, self._text, [parameters], result)


_VARYING = (uuid.UUID, str, int, datetime)
_KEYS = (models.UUIDField, models.ForeignKey)
_STORED_AS_IT_IS = {
    models.CharField: str,
    models.TextField: str,
    models.BooleanField: bool,
    models.PositiveIntegerField: int,
    models.PositiveBigIntegerField: int,
}
_rows = methodcaller("fetchall")


def _tenant() -> object:
    """Its id, or an ellipsis for all tenants."""
    scope = get_scope()
    if tenant := scope.get("tenant") if scope.get("_enabled", True) else ...:
        return tenant
    raise ScopeError("A tenant's scope needs to be active for this query.")


@contextlib.contextmanager
def _stand_ins(kinds: Sequence[type], start: int) -> Iterator[list[Any]]:
    if unknown := set(kinds) - {*_VARYING, type(None), type(...)}:
        raise TypeError(f"Pass {unknown} to a prepared query by keyword, as a constant.")
    values = [
        {
            uuid.UUID: uuid.uuid4(),
            str: f"text {uuid.uuid4()}",
            int: 1_234_567_000 + at,
            datetime: datetime(1901, 1, 1 + at, tzinfo=UTC),
            type(None): None,
            type(...): ...,
        }[kind]
        for at, kind in enumerate(kinds, start)
    ]
    with tenant_scope(values[0]) if isinstance(values[0], uuid.UUID) else contextlib.nullcontext():
        yield values


def _stored(value: Any, connection: Any) -> Any:
    if isinstance(value, uuid.UUID) and not connection.features.has_native_uuid_field:
        return value.hex
    return connection.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value


def _reader(compiler: Any) -> Callable[[Any], Iterator[Any]]:
    converters = compiler.get_converters([column for column, _, _ in compiler.select])
    if compiler.query.values_select:
        return lambda rows: map(tuple, compiler.apply_converters(rows, converters))
    model, own = compiler.klass_info["model"], compiler.klass_info["select_fields"]
    names = [compiler.select[at][0].target.attname for at in own]
    related = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)

    def instances(rows: Any) -> Iterator[Model]:
        for row in compiler.apply_converters(rows, converters):
            made = model.from_db(DEFAULT_DB_ALIAS, names, row[own[0] : own[-1] + 1])
            for populator in related:
                populator.populate(row, made)
            yield made

    return instances
