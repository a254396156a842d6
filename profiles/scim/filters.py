"""Turns a SCIM filter into a database query."""

import re
from collections.abc import Callable
from functools import reduce
from operator import and_, or_
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from scim2_models import InvalidFilterException, ScimFilter
from scim2_models.path import (
    AttrPath,
    Comparison,
    FilterNode,
    LogicalExpr,
    LogicalOperator,
    Not,
    Present,
    ValuePath,
    coerce_value,
)

from profiles.scim.schema import ENTERPRISE

DEEPEST = 8
EVERYTHING, NOTHING = Q(pk__isnull=False), Q(pk__in=[])
LOOKUPS = {"eq": "exact", "co": "contains", "sw": "startswith", "ew": "endswith", "ge": "gte", "le": "lte"}
IN_ANY_CASE = {"eq": "iexact", "co": "icontains", "sw": "istartswith", "ew": "iendswith"}

Column = Callable[[str, Any], Q]
"""Takes an operator, which may be `pr` and is never `ne`, and its value."""
Condition = Callable[[dict[str, Column]], Q]
"""Takes the columns of a list's entry, by the name of their sub-attribute."""


class Searchable:
    """Says where a kind of resource keeps its attributes. Names are in lower case."""

    model: Any

    def column(self, name: str) -> Column:
        raise NotImplementedError

    def any_entry(self, name: str, condition: Condition) -> Q:
        """The resources whose list of that name has an entry that meets the condition."""
        raise NotImplementedError

    def query(self, node: FilterNode, *, within: AttrPath | None = None, entry: Any = None) -> Q:
        """The resources that match or, `within` a list, the rows of its entries."""
        if _depth(node) > DEEPEST:
            raise InvalidFilterException(detail=f"A filter may be nested {DEEPEST} deep.")
        if isinstance(node, Not):
            return ~self.query(node.expr, within=within, entry=entry)
        if isinstance(node, LogicalExpr):
            terms = [self.query(term, within=within, entry=entry) for term in node.terms]
            return reduce(and_ if node.op == LogicalOperator.and_ else or_, terms)
        assert isinstance(node, Comparison | Present | ValuePath)
        path = AttrPath(within.attr, node.attr_path.attr, within.uri) if within else node.attr_path
        binding = ScimFilter[self.model]("id pr").resolve_comparison(path, strict=False)  # type: ignore[name-defined]
        if binding is None:
            return NOTHING
        if isinstance(node, ValuePath):
            inner = node.val_filter
            return self.any_entry(path.attr.lower(), lambda each: self.query(inner, within=path, entry=each))
        operator, value, negated = "pr", None, False
        if isinstance(node, Comparison):
            operator, value = node.op.value, coerce_value(binding, node.value, node.op)
            if value is None:
                operator, negated = "pr", operator == "eq"
            elif operator == "ne":
                operator, negated = "eq", True

        def of_entry(columns: dict[str, Column]) -> Q:
            if (name := (path.sub_attr or "value").lower()) not in columns:
                raise unsupported(str(path))
            return columns[name](operator, value)

        if within:
            found = of_entry(entry)
        elif binding.is_multivalued:
            found = self.any_entry(path.attr.lower(), of_entry)
        else:
            schema = f"{ENTERPRISE}:" * ((path.uri or "").lower() == ENTERPRISE.lower())
            found = self.column(f"{schema}{AttrPath(path.attr, path.sub_attr)}".lower())(operator, value)
        return ~found if negated else found


def unsupported(name: str) -> InvalidFilterException:
    return InvalidFilterException(detail=f"This server cannot filter by {name}.")


def text(field: str, prepare: Callable[[str], str] = str) -> Column:
    """A column whose text was stored as `prepare` returns it."""

    def compare(operator: str, value: Any) -> Q:
        if operator == "pr":
            return ~Q((field, ""))
        return Q((f"{field}__{LOOKUPS.get(operator, operator)}", prepare(_storable(value))))

    return compare


def text_in_any_case(field: str) -> Column:
    """A column of text as it was typed."""

    def compare(operator: str, value: Any) -> Q:
        if operator not in IN_ANY_CASE:
            return text(field)(operator, value)
        return Q((f"{field}__{IN_ANY_CASE[operator]}", _storable(value)))

    return compare


def constant(actual: object) -> Column:
    def compare(operator: str, value: Any) -> Q:
        return EVERYTHING if operator == "pr" or str(value).lower() == str(actual).lower() else NOTHING

    return compare


def flag(field: str) -> Column:
    return lambda operator, value: EVERYTHING if operator == "pr" else Q((field, value))


def identifier(field: str) -> Column:
    def compare(operator: str, value: Any) -> Q:
        if operator not in ("eq", "pr"):
            raise InvalidFilterException(detail="An id is compared with eq or ne.")
        return EVERYTHING if operator == "pr" else Q((f"{field}__in", ids_among([value])))

    return compare


def time(field: str) -> Column:
    def compare(operator: str, value: Any) -> Q:
        if operator == "pr":
            return EVERYTHING
        if operator in ("co", "sw", "ew") or not 1 < value.year < 9999:
            raise InvalidFilterException(detail="A time is compared with eq, ne, gt, ge, lt or le.")
        moment = value if timezone.is_aware(value) else timezone.make_aware(value)
        return Q((f"{field}__{LOOKUPS.get(operator, operator)}", moment))

    return compare


def ids_among(values: list[Any]) -> set[UUID]:
    return {found for value in values if (found := as_id(value))}


def as_id(value: Any) -> UUID | None:
    try:
        return UUID(str(value).strip())
    except ValueError:
        return None


def _storable(value: Any) -> str:
    if re.search("[\x00\ud800-\udfff]", str(value)):
        raise InvalidFilterException(detail="The filter holds a NUL or half a character.")
    return str(value)


def _depth(node: FilterNode) -> int:
    if isinstance(node, LogicalExpr):
        return 1 + max(map(_depth, node.terms))
    if isinstance(node, Not | ValuePath):
        return 1 + _depth(node.expr if isinstance(node, Not) else node.val_filter)
    return 1
