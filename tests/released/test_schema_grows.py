"""A program written against a release keeps working: the OpenAPI schema only grows."""

import copy
import json

import pytest
from drf_spectacular.generators import SchemaGenerator

from tests.released.test_stored import RELEASES


def promises(schema):
    """What a client may rely on, and what is demanded of it, each as a set of plain statements."""
    offered, demanded = set(), set()

    def walk(place, node, sent, seen=()):
        if name := node.get("$ref", "").rpartition("/")[2]:
            if name not in seen:
                walk(place, schema["components"]["schemas"][name], sent, (*seen, name))
            return
        offered.add(f"{place} exists")
        offered.update(
            f"{place} is {value!r}" for value in [node.get("type"), *node.get("enum", ())] if value
        )
        limits = {name: node[name] for name in node.keys() & {"maxLength", "maximum", "minimum", "maxItems"}}
        nullable = {f"{place} may be null"} if node.get("nullable") else set()
        required = {f"{place}.{name} is always there" for name in node.get("required", ())}
        offered.update(nullable if sent else required)
        demanded.update((place, text) for text in (required if sent else nullable))
        demanded.update((place, f"{place} has a {name}") for name in limits if sent)
        for name, field in node.get("properties", {}).items():
            walk(f"{place}.{name}", field, sent, seen)
        for option in (*node.get("allOf", ()), *node.get("oneOf", ())):
            walk(place, option, sent, seen)
        if "items" in node:
            walk(f"{place}[]", node["items"], sent, seen)

    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            route = f"{method.upper()} {path}"
            offered.add(f"{route} exists")
            for parameter in operation.get("parameters", ()):
                walk(f"{route} ?{parameter['name']}", parameter["schema"], True)
                if parameter.get("required"):
                    demanded.add((route, f"{route} needs {parameter['name']}"))
            for part, body in {"body": operation.get("requestBody", {}), **operation["responses"]}.items():
                offered.add(f"{route} {part} exists")
                for kind, content in body.get("content", {}).items():
                    walk(f"{route} {part} {kind}", content["schema"], part == "body")
    return offered, demanded


def breaks(then, now):
    (offered, demanded), (still_offered, now_demanded) = promises(then), promises(now)
    added = {f"new: {text}" for place, text in now_demanded - demanded if f"{place} exists" in offered}
    return {f"gone: {text}" for text in offered - still_offered} | added


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def released(request):
    return json.loads((request.param / "openapi.json").read_text())


def test_nothing_is_taken_away_and_nothing_more_is_demanded(released):
    now = json.loads(json.dumps(SchemaGenerator().get_schema(public=True), default=str))
    assert breaks(released, now) == set()


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        (lambda paths, shapes: paths.pop("/api/v1/profiles/"), True),
        (lambda paths, shapes: shapes["Profile"]["properties"].pop("model"), True),
        (lambda paths, shapes: shapes["Profile"]["properties"]["model"].update(type="integer"), True),
        (lambda paths, shapes: shapes["Profile"]["properties"]["model"].update(nullable=True), True),
        (lambda paths, shapes: shapes["ProfileRequest"]["required"].append("tools"), True),
        (lambda paths, shapes: shapes["TurnStatusEnum"]["enum"].pop(), True),
        (lambda paths, shapes: shapes["Profile"]["properties"].update(new={"nullable": True}), False),
        (lambda paths, shapes: paths.update({"/api/v1/new/": paths["/api/v1/profiles/"]}), False),
    ],
)
def test_the_check_tells_a_break_from_growth(released, change, broken):
    changed = copy.deepcopy(released)
    change(changed["paths"], changed["components"]["schemas"])
    assert bool(breaks(released, changed)) == broken
