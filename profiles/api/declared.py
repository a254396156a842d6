"""What a route declares to the OpenAPI schema. It takes that, and refuses any other name."""

from dataclasses import dataclass
from typing import Any

from django.http import QueryDict
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.settings import api_settings

from profiles.strict_input import describe_unknown, parse_json, refuse, refuse_unknown

PAGING = ("cursor", "page_size")
ON_EVERY_ROUTE = ("tenant",)
BODY_METHODS = ("POST", "PUT", "PATCH")
LONGEST_STRAY_BODY = 64 * 1024


@dataclass(frozen=True)
class Declared:
    parameters: dict[str, bool]
    """Each query parameter, and whether it may be repeated."""
    takes_body: bool
    parts: frozenset[str]
    """The parts of a multipart body."""
    shown: frozenset[str]
    """The fields of the object that it answers with."""


_by_route: dict[tuple[type, str], Declared] = {}


def declared_by(view: Any) -> Declared:
    """For the view's current action."""
    route = (type(view), view.action)
    if route not in _by_route:
        _by_route[route] = _inspect(view)
    return _by_route[route]


def refuse_undeclared(request: Request, declared: Declared) -> None:
    """Checks the query, and any body but the JSON that the view's serializer will read."""
    query = request.query_params
    given = [name for name in query if name not in ON_EVERY_ROUTE]
    refuse_unknown(given, declared.parameters, kind="query parameter")
    refuse(
        (name, "It is given more than once, with different values.")
        for name in given
        if not declared.parameters[name] and len(set(query.getlist(name))) > 1
    )
    if request.content_type.lower().startswith("multipart/") and (declared.parts or not declared.takes_body):
        _check_parts(request, declared.parts)
    elif not declared.takes_body and request.stream:
        _check_stray_body(request.stream.read(LONGEST_STRAY_BODY))


def _check_parts(request: Request, known: frozenset[str]) -> None:
    if not known:
        # The view has no parser for it.
        values, files = request._request.POST, request._request.FILES
        refuse_unknown([*values, *files], known, kind="part")
        return
    refuse_unknown(request.data, known, kind="part")
    refuse(
        (name, "It is given more than once. Send each in a request of its own.")
        for name in known
        if len(request.data.getlist(name)) > 1  # type: ignore[attr-defined]
    )


def _check_stray_body(raw: bytes) -> None:
    """Many clients send `{}` or `null` where they have nothing to say."""
    try:
        body = parse_json(raw)
    except ValueError:
        body = QueryDict(raw.partition(b"&")[0].strip()) if b"=" in raw else raw.strip()
    if isinstance(body, dict):
        refuse((name, describe_unknown(name, (), "field")) for name in body)
    elif body:
        refuse([("body", "This route takes none.")])


def _inspect(view: Any) -> Declared:
    # `extend_schema` leaves its class on the handler, and the schema's generator looks for it there too.
    options = getattr(getattr(view, view.action), "kwargs", {})
    schema: Any = options.get("schema", api_settings.DEFAULT_SCHEMA_CLASS)()
    schema.view, schema.method = view, view.request.method

    parameters: dict[str, bool] = {}
    for each in schema.get_override_parameters():
        if not isinstance(each, OpenApiParameter):
            fields = _instance(each).fields
            parameters |= {name: isinstance(field, serializers.ListField) for name, field in fields.items()}
        elif each.location == OpenApiParameter.QUERY:
            parameters[each.name] = bool(each.many)

    answers = schema.get_response_serializers()
    answers = [_instance(each) for each in (answers.values() if isinstance(answers, dict) else [answers])]
    is_list = view.action == "list" or any(isinstance(each, serializers.ListSerializer) for each in answers)
    if is_list and view.paginator:
        parameters |= dict.fromkeys(PAGING, False)

    body = schema.get_request_serializer() if view.request.method in BODY_METHODS else None
    form = body.get("multipart/form-data", {}) if isinstance(body, dict) else {}
    return Declared(
        parameters=parameters,
        takes_body=body is not None,
        parts=frozenset(form.get("properties", ())),
        shown=frozenset(name for each in answers for name in _shown_fields(each)),
    )


def _shown_fields(shape: Any) -> list[str]:
    """With those of its subclasses, by which other routes show more of the same object."""
    if not isinstance(shape, serializers.Serializer):
        return []
    return [
        name
        for each in (shape, *(kind() for kind in type(shape).__subclasses__()))
        for name in dict(each.fields)
    ]


def _instance(shape: Any) -> Any:
    return shape() if isinstance(shape, type) and issubclass(shape, serializers.BaseSerializer) else shape
