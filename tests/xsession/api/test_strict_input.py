import io
import json

import pytest
from django.urls import resolve, reverse

from profiles.api.base import ActorViewSet
from tests.xsession.access.test_routes import ROUTES

DEEP = "[" * 600 + "]" * 600


def refusal(response):
    assert (response.status_code, response.json()["code"]) == (400, "invalid"), response.content
    return response.json()["message"]


@pytest.mark.one_process
def test_every_rest_route_refuses_an_unknown_parameter_and_an_unknown_field(team, monkeypatch):
    from django.db import transaction

    monkeypatch.setattr("chat.tools.links.note", lambda *args, **seen: None)
    checked = 0
    for route in ROUTES:
        if route.cookie_only or not route.scopes:
            continue
        with transaction.atomic():
            arguments = route.make(team)
            url = reverse(route.name, kwargs=arguments)
            if issubclass(getattr(resolve(url).func, "cls", object), ActorViewSet):
                caller = getattr(team, min(route.expected, key=route.expected.get)).api
                body = (route.body(team, arguments) if callable(route.body) else route.body) or {}
                assert "zzz" in refusal(caller.generic(route.method, f"{url}?{route.query}&zzz=1")), route
                url = f"{url}?{route.query}"
                if route.format == "json":
                    text = json.dumps(body | {"zzz": 1}, default=str)
                    response = caller.generic(route.method, url, text, "application/json")
                else:
                    response = caller.post(url, body | {"zzz": 1}, format="multipart")
                assert "zzz" in refusal(response), route
                checked += 1
            transaction.set_rollback(True)
    assert checked > 100


@pytest.mark.parametrize(
    ("path", "body", "says"),
    [
        ("tokens/", {"name": "t", "scope": ["profiles:read"]}, "scope: Unknown field. Did you mean scopes?"),
        ("conversations/", {"Title": "a"}, "Title: Unknown field. Did you mean title?"),
        ("conversations/?sesion_id=a", {}, "sesion_id: Unknown query parameter. None is taken here."),
        ("conversations/", {"id": "mine"}, "id: The server sets it. Leave it out."),
        (
            "profiles/bulk/",
            {"base_url": "https://models.test/v1", "models": [{"model": "m", "context_windw": 9000}]},
            "models.context_windw: Unknown field. Did you mean context_window?",
        ),
    ],
)
def test_a_slip_is_named_with_the_nearest_known_name(team, path, body, says):
    assert refusal(team.member.api.post(f"/api/v1/{path}", body)) == says


@pytest.mark.parametrize(
    ("query", "says"),
    [
        ("pined=true", "Did you mean pinned?"),
        ("q=a&q=b", "more than once"),
        ("page_size=ten", "whole number"),
    ],
)
def test_a_filter_is_never_passed_over(team, query, says):
    assert says in refusal(team.member.api.get(f"/api/v1/conversations/?{query}"))


def test_a_dry_run_deletes_nothing(team):
    api, id = team.member.api, team.member.create("conversations/")["id"]
    refusal(api.post("/api/v1/conversations/bulk/", {"action": "delete", "ids": [id], "dry_run": True}))
    refusal(api.delete(f"/api/v1/conversations/{id}/?dry_run=true"))
    refusal(api.delete(f"/api/v1/conversations/{id}/", {"dry_run": True}))
    refusal(api.generic("DELETE", f"/api/v1/conversations/{id}/", "dry_run=1", "text/plain"))
    assert api.get(f"/api/v1/conversations/{id}/").status_code == 200
    assert api.delete(f"/api/v1/conversations/{id}/", {}).status_code == 204


def test_a_second_file_is_not_dropped(team):
    url = f"/api/v1/conversations/{team.member.create('conversations/')['id']}/attachments/"
    files = [io.BytesIO(b"one"), io.BytesIO(b"two")]
    assert "more than once" in refusal(team.member.api.post(url, {"file": files}, format="multipart"))


def test_a_conversation_that_moved_on_can_be_sent_back_but_not_given_away(team):
    api = team.member.api
    read = team.member.create("conversations/", profile=team.member.profile()["id"])
    url = f"/api/v1/conversations/{read['id']}/"
    team.member.create(f"conversations/{read['id']}/turns/", content="Hi")

    read["created_at"] = read["created_at"][:23] + "+00:00"
    saved = api.patch(url, read | {"title": "New"})
    assert (saved.status_code, saved.json()["title"]) == (200, "New")

    other = str(team.teammate.principal.id)
    assert api.patch(url, {"owner": read["owner"]}).status_code == 200
    for change in ({"owner": other}, {"status": "archived"}, {"head": other}):
        [name] = change
        assert refusal(api.patch(url, change)).startswith(f"{name}: It is read-only")
        assert refusal(api.patch(url, api.get(url).json() | change)).startswith(f"{name}: It is read-only")


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("conversations/", {}),
        ("profiles/", {"name": "m", "base_url": "https://models.test/v1", "model": "m"}),
        ("projects/", {"name": "p"}),
        ("prompts/", {"name": "p", "text": "t"}),
        ("sessions/", {}),
        ("tool-servers/", {"name": "s", "url": "https://tools.test/mcp"}),
    ],
)
def test_an_object_can_be_saved_and_copied_as_it_was_read(team, path, body):
    read = team.member.create(path, **body)
    for _ in range(2):
        assert team.member.api.patch(f"/api/v1/{path}{read['id']}/", read).status_code == 200
    copy = read | ({"id": "other"} if path == "sessions/" else {"name": "Copy"} if "name" in read else {})
    assert team.member.create(path, **copy)["id"] != read["id"]


@pytest.mark.parametrize("path", ["tenant/", "sign-in/"])
def test_a_tenants_settings_can_be_sent_back(team, path):
    read = team.owner.api.get(f"/api/v1/{path}").json()
    assert team.owner.api.patch(f"/api/v1/{path}", read).status_code == 200


def test_a_message_can_be_sent_back_pinned_but_not_reworded(team):
    messages = f"conversations/{team.member.create('conversations/')['id']}/messages/"
    call = {"id": "c", "type": "function", "function": {"name": "f", "arguments": DEEP}}
    team.member.create(messages, role="user", content="Hi")
    team.member.create(messages, role="assistant", refusal=None, annotations=[], tool_calls=[call])
    read = team.member.api.get(f"/api/v1/{messages}?versions=true").json()["results"][-1]
    url = f"/api/v1/messages/{read['id']}/"

    assert team.member.api.patch(url, read | {"pinned": True}).json()["pinned"]
    assert "content" in refusal(team.member.api.patch(url, read | {"content": "Bye"}))
    refused = {"role": "assistant", "content": "a", "refusal": "No"}
    assert "refusal" in refusal(team.member.api.post(f"/api/v1/{messages}", refused))


@pytest.mark.parametrize(
    "path", ["/api/v1/profiles/", "/api/v1/sessions/", "/v1/chat/completions", "/mcp", "/oauth/api/register"]
)
def test_json_nested_600_deep_is_a_bad_request(team, path):
    body = f'{{"progress": {{"a": {DEEP}}}}}'
    refused = team.member.api.post(path, body, content_type="application/json")
    assert refused.status_code == 400
    assert "100 deep" in refused.text or path == "/oauth/api/register"
