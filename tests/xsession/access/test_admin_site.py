"""Walks every address of the admin site, so a newly registered model is covered without being listed."""

import re
from uuid import uuid4

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.db import models
from django.urls import URLResolver, reverse
from django.utils import timezone
from rest_framework.test import APIClient

from profiles.admin.base import ReadOnlyAdmin
from profiles.audit.models import Entry
from profiles.tenants.models import Principal, Tenant, User
from tests.support.team import Person

pytestmark = pytest.mark.one_process

MARK = "<i>acme-only"
ANSWERS = {"confirmed": "yes", "reason": "Why", "until": "2999-01-01", "after": 0, "format": "csv"}
FILLERS = {
    models.CharField: lambda field: field.choices[0][0] if field.choices else MARK[: field.max_length],
    models.TextField: lambda field: MARK,
    models.UUIDField: lambda field: uuid4(),
    models.DateField: lambda field: timezone.now(),
    models.IntegerField: lambda field: 1,
    models.BooleanField: lambda field: False,
}


def sample(model, person, made):
    """A row that belongs to the person, with a mark in each of its texts."""
    if model not in made:
        values = {}
        for field in model._meta.concrete_fields:
            if field.is_relation and not field.null:
                values[field.name] = sample(field.related_model, person, made)
            elif not (field.null or field.has_default() or field.primary_key):
                values[field.name] = next(
                    (fill(field) for kind, fill in FILLERS.items() if isinstance(field, kind)), b""
                )
        made[model] = model.objects.create(**values)
    return made[model]


@pytest.fixture
def rows(team):
    """One row of acme for each page of the admin."""
    member = team.member
    entry = member.actor.audit("test", member.principal, reason=MARK)
    made = {Tenant: member.principal.tenant, Principal: member.principal, User: member.user, Entry: entry}
    with member.scope():
        return {page: sample(model, member, made) for model, page in admin.site._registry.items()}


def addresses(patterns, prefix="/admin/"):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from addresses(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)


def walk(client, rows, *, post=True):
    """Each address by GET and POST, each action confirmed, each search, and each autocomplete."""
    for address in addresses(admin.site.get_urls()):
        row = next((row for page, row in rows.items() if address.startswith(page.url("changelist"))), None)
        url = re.sub(r"\(\?P<.*|<[^>]+>", str(row.pk if row else uuid4()), address)
        yield url, client.get(url)
        if post:
            yield url, client.post(url, ANSWERS | {"_saveasnew": "1"}, format="multipart")
    for page, row in rows.items():
        url = page.url("changelist")
        yield url, client.get(url, {"q": "acme"})
        for action in page.actions if post and page.actions else []:
            chosen = {"action": getattr(action, "__name__", action), "_selected_action": row.pk}
            for data in (chosen, chosen | ANSWERS, chosen | ANSWERS | {"select_across": 1}):
                yield url, client.post(url, data, format="multipart")
        for field in page.opts.concrete_fields:
            if field.is_relation:
                source = {"app_label": page.opts.app_label, "model_name": page.opts.model_name}
                yield url, client.get(reverse("admin:autocomplete"), source | {"field_name": field.name})


def contents(person):
    """All of the tenant's rows, but for its audit log and the times of signing in."""
    owned = [model for model in apps.get_models() if any(f.name == "tenant" for f in model._meta.fields)]
    return [
        row | {"entered_at": None}
        for model in owned
        for row in model._base_manager.filter(tenant=person.tenant_id).order_by("pk").values()
    ]


def test_every_page_is_built_on_the_scoped_base():
    assert [page for page in admin.site._registry.values() if not isinstance(page, ReadOnlyAdmin)] == []


@pytest.mark.parametrize("caller", ["nobody", "token", "member"])
def test_the_admin_is_closed(team, rows, caller):
    client = {"nobody": APIClient, "token": lambda: team.owner.api, "member": team.member.browser}[caller]()
    for url, response in walk(client, rows):
        if caller == "member" and url == "/admin/login/":
            assert response.status_code == 403
        else:
            assert response.status_code == 302, url
            assert "login" in response.url or url == "/admin/logout/", url


@pytest.mark.parametrize("role", ["owner", "admin"])
def test_an_admin_sees_every_row_as_text_and_no_page_fails(team, rows, role):
    client = getattr(team, role).browser()
    for page, row in rows.items():
        if page.list_display != ReadOnlyAdmin.list_display:
            assert page.url("change", row.pk) in client.get(page.url("changelist")).text
            assert client.get(page.url("change", row.pk)).status_code == 200
    for url, response in walk(client, rows, post=role == "admin"):
        assert response.status_code < 500, url
        if "html" in response["Content-Type"]:
            assert not re.search(rf"{MARK}|<style| style=|<script(?![^>]* src=)", response.text), url
    assert not LogEntry.objects.exists()


def test_an_auditor_reads_and_changes_nothing(team, rows):
    client = team.auditor.browser()
    before = contents(team.auditor)
    statuses = {(url, response.status_code) for url, response in walk(client, rows)}
    assert {(page.url("changelist"), 200) for page in rows} <= statuses
    assert contents(team.auditor) == before


def admin_of_both(team):
    """The owner of the other tenant, signed in there, who is an admin of acme too."""
    return Person(team.outsider.email, "acme", "admin").browser()


def test_an_admin_in_another_tenant_finds_and_changes_nothing(team, rows):
    client = admin_of_both(team)
    before = contents(team.owner)
    ids = [
        str(row.pk) for row in rows.values() if not isinstance(row.pk, int) and row.pk != team.owner.tenant_id
    ]
    secrets = ["acme-only", team.member.email, team.owner.email, *ids]
    for url, response in walk(client, rows):
        text = response.getvalue().decode()
        assert [secret for secret in secrets if secret in text] == [], url
        if any(id in url for id in ids):
            assert response.status_code in {302, 403, 404}, url
            assert response.get("Location", url).startswith(url), url
    assert contents(team.owner) == before


def test_a_form_opened_in_one_tenant_is_not_applied_in_another(team):
    client = admin_of_both(team)
    url = reverse("admin:retention_hold_add")
    [opened_in] = re.findall(r'name="page_tenant" value="(.+?)"', client.get(url).text)
    client.post(reverse("admin:switch_tenant"), {"tenant": team.owner.tenant_id}, format="multipart")
    before = contents(team.owner)
    hold = {"page_tenant": opened_in, "covers": "tenant", "reason": "Case"}
    assert "you switched tenants" in client.post(url, hold, format="multipart", follow=True).text
    assert contents(team.owner) == before


@pytest.mark.parametrize(
    "address",
    [
        "chat/conversation/?system_prompt__contains=acme",
        "tenants/token/?digest__startswith=a",
        "tenants/principal/?user__password__startswith=a",
        "retention/review/?owner=nobody",
        "audit/entry/?created_at__gte=soon",
        "audit/entry/?created_at__year=99999999999999999999",
        "audit/entry/?action=%00",
        "audit/entry/1/change/",
    ],
)
def test_a_filter_that_is_not_offered_is_refused(team, address):
    response = team.admin.browser().get(f"/admin/{address}")
    assert response.status_code == 404 or response.url.endswith("?e=1")
