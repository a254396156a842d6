import importlib
import pkgutil

import pytest
from django.db import transaction
from django.urls import URLResolver, get_resolver, reverse
from rest_framework.test import APIClient

from profiles.tenants.scopes import Scope
from tests.xsession.access import routes
from tests.xsession.access.table import CALLERS

pytestmark = pytest.mark.one_process

ROUTES = [
    route
    for module in pkgutil.iter_modules(routes.__path__)
    for route in importlib.import_module(f"{routes.__name__}.{module.name}").ROUTES
]


def served(resolver, prefix=""):
    """(name, method) for each route; the method is None where the view does not declare its methods."""
    for pattern in resolver.url_patterns:
        if isinstance(pattern, URLResolver):
            # The admin's pages are found and walked by its own test.
            if pattern.namespace != "admin":
                yield from served(pattern, prefix + (f"{pattern.namespace}:" if pattern.namespace else ""))
        else:
            for method in set(getattr(pattern.callback, "actions", None) or [None]) - {"head"}:
                yield f"{prefix}{pattern.name or pattern.pattern}", method and method.upper()


def test_every_route_is_in_the_table():
    listed = {(route.name, method) for route in ROUTES for method in (route.method, None)}
    assert set(served(get_resolver())) - listed == set()


@pytest.mark.parametrize("route", ROUTES, ids=str)
def test_access(team, route, monkeypatch, postgres):
    # These run on another thread, which would wait for this test's transaction, or miss its rows.
    monkeypatch.setattr("chat.tools.links.note", lambda *args, **seen: None)
    monkeypatch.setattr("chat.tools.remote.require_allowed", lambda server: None)
    arguments = route.make(team)
    url = reverse(route.name, kwargs=arguments) + (f"?{route.query}" if route.query else "")

    def status(client):
        with transaction.atomic():
            body = route.body(team, arguments) if callable(route.body) else route.body
            options = {} if route.method == "GET" else {"data": body, "format": route.format}
            response = getattr(client, route.method.lower())(url, **options)
            transaction.set_rollback(True)
        return response.status_code

    people = {name: getattr(team, name) for name in CALLERS if name != "nobody"}
    if postgres:
        # The same code decides who may, so here it is enough that the route's queries run.
        name = min(people, key=route.expected.get)
        assert (
            status(people[name].browser() if route.cookie_only else people[name].api) == route.expected[name]
        )
        return
    nobody = {"nobody": status(APIClient())}
    by_cookie = dict.fromkeys(CALLERS, 401) if route.token_only else route.expected
    assert {name: status(person.browser()) for name, person in people.items()} | nobody == by_cookie
    if route.cookie_only:
        assert status(team.member.api) == route.expected["nobody"]
        return
    assert {name: status(person.api) for name, person in people.items()} | nobody == route.expected
    if needed := set(route.scopes.split()):
        name = next(name for name in people if route.expected[name] < 400)
        assert status(people[name].with_scopes(needed)) == route.expected[name]
        for scope in needed:
            others = people[name].actor.scopes & set(Scope) - {scope}
            assert status(people[name].with_scopes(others)) == 403, f"without {scope}"
