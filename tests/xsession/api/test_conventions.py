import json

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from rest_framework.test import APIClient

pytestmark = pytest.mark.one_process


def test_the_schema_is_valid_and_leaves_nothing_undescribed(tmp_path):
    file = tmp_path / "schema.json"
    call_command(
        "spectacular", "--validate", "--fail-on-warn", "--format", "openapi-json", "--file", str(file)
    )
    assert "/api/v1/conversations/{id}/turns/" in json.loads(file.read_text())["paths"]


def test_a_list_is_newest_first_and_paged_by_cursor(team):
    made = [team.member.create("conversations/")["id"] for _ in range(3)]

    first = team.member.api.get("/api/v1/conversations/?page_size=2").json()
    second = team.member.api.get(first["next"]).json()

    assert [row["id"] for row in first["results"] + second["results"]] == made[::-1]
    assert second["next"] is None


@pytest.mark.parametrize("body", [b'\xef\xbb\xbf{"title": " Plans "}', '{"title": "Plans"}'.encode("utf-16")])
def test_json_with_a_byte_order_mark_and_no_trailing_slash_is_the_same_request(team, body):
    made = team.member.api.post("/api/v1/conversations", body, content_type="application/json")
    assert (made.status_code, made.json()["title"]) == (201, "Plans")


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "code"),
    [
        ("post", "conversations/", "{", 400, "parse_error"),
        ("post", "conversations/", "[" * 100_000, 400, "parse_error"),
        ("post", "conversations/", "[]", 400, "invalid"),
        ("post", "conversations/", "null", 400, "invalid"),
        ("post", "conversations/", '{"title": "\\u0000"}', 400, "invalid"),
        ("post", "conversations/", '{"system_prompt": "\\ud800"}', 400, "invalid"),
        ("post", "tool-servers/", '{"approval": "\\ud800"}', 400, "invalid"),
        ("post", "conversations/", '{"profile": "nope"}', 400, "invalid"),
        ("post", "tokens/", '{"name": "t", "expires_at": "9999-12-31T23:59:59-12:00"}', 400, "invalid"),
        ("get", "conversations/?cursor=junk", "", 400, "invalid"),
        ("get", "conversations/not-an-id/", "", 404, "not_found"),
        ("get", "profiles/not-an-id/", "", 404, "not_found"),
        ("get", "no-such-route/", "", 404, "not_found"),
        ("put", "conversations/", "{}", 405, "method_not_allowed"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_a_code_and_a_message(team, method, path, body, status, code):
    refused = team.member.api.generic(method.upper(), f"/api/v1/{path}", body, "application/json")
    assert (refused.status_code, refused.json()["code"]) == (status, code)
    assert refused.json()["message"]


def test_a_message_past_the_limit_is_refused_with_its_size(team, settings):
    settings.XSESSION_MAX_MESSAGE_BYTES = 10
    conversation = team.member.create("conversations/", profile=team.member.profile()["id"])["id"]
    refused = team.member.api.post(f"/api/v1/conversations/{conversation}/turns/", {"content": "я" * 6})
    assert refused.status_code == 413
    assert refused.json().items() >= {"code": "turn_too_large", "size": 12, "limit": 10}.items()


def test_the_cookie_changes_nothing_without_the_csrf_token(team):
    browser = team.member.browser(enforce_csrf_checks=True)
    assert browser.get("/api/v1/conversations/").status_code == 200
    assert browser.post("/api/v1/conversations/").status_code == 403


def test_a_principal_past_the_rate_is_told_when_to_come_back(team, settings):
    settings.XSESSION_REQUESTS_PER_MINUTE = 2
    clients = [team.member.api, team.member.browser(), team.teammate.api, team.member.with_scopes(None)]

    *allowed, refused = (client.get("/api/v1/me/") for client in clients)

    assert [response.status_code for response in allowed] == [200] * 3
    assert (refused.status_code, refused.json()["code"]) == (429, "rate_limited")
    assert 1 <= int(refused["Retry-After"]) <= 60


def test_a_wrong_token_is_not_made_up_for_by_a_cookie(team):
    refused = team.member.browser().get("/api/v1/me/", headers={"Authorization": "Bearer xs_wrong"})
    assert (refused.status_code, refused["WWW-Authenticate"][:6]) == (401, "Bearer")
    assert APIClient().get("/api/v1/me/").json()["code"] == "not_authenticated"


@pytest.mark.parametrize("path", ["conversations/", "profiles/", "tokens/", "invitations/"])
def test_a_list_takes_as_many_queries_for_one_row_as_for_many(team, path):
    def add(number):
        profile = team.owner.profile()["id"]
        conversation = team.owner.create("conversations/", profile=profile)["id"]
        team.owner.create(f"conversations/{conversation}/turns/", content="Hi")
        team.owner.create("tokens/", name="script")
        team.owner.create("invitations/", email=f"new{number}@example.com")

    def queries():
        with CaptureQueriesContext(connection) as made:
            assert team.owner.api.get(f"/api/v1/{path}").status_code == 200
        return len(made)

    add(0)
    one = queries()
    for number in range(1, 5):
        add(number)
    assert queries() == one
