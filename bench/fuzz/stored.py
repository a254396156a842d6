"""Our own exports, journals and archives, through the import job into the database. Each is rolled back."""

import io
from contextlib import contextmanager
from functools import partial
from uuid import uuid4

from django.db import transaction
from django.test import override_settings
from rest_framework.test import APIClient

from archive.exports.journal import journal_of
from archive.format.sources import Source
from archive.imports.foreground import run_here
from archive.imports.services import start_import
from bench.fuzz import import_samples as samples
from bench.fuzz import imports
from bench.fuzz.mutations import change_json, encoded, zipped
from chat.models import Conversation
from profiles.audit.log import OPERATOR
from profiles.models import Profile
from profiles.tenants import accounts, tokens
from profiles.tenants.actor import Actor
from profiles.tenants.scoping import tenant_scope

PAGES = ("", "messages/?versions=true", "context/", "request/")
PROFILE = {"name": "Model", "base_url": "https://models.test/v1", "model": "m"}


@contextmanager
def _imported(data):
    """Imports the file for a new member, and gives the import's account."""
    with transaction.atomic(), override_settings(ALLOWED_HOSTS=["testserver"]):
        member = accounts.add_user(email=f"{uuid4().hex}@example.com", tenant="fuzz", role="owner")
        with tenant_scope(member.tenant_id):
            account = start_import(actor=Actor(member), name="export", file=io.BytesIO(data))
            list(run_here(account))
            account.refresh_from_db()
            assert account.imported or account.problems, "Nothing arrived, and nothing says why"
            yield account
        transaction.set_rollback(True)


def own_export(chance):
    changed = change_json(chance, {"manifest": samples.MANIFEST, "report": samples.REPORT})
    files = {
        "xsession.json": encoded(changed.get("manifest")),
        samples.REPORTS_NAME: encoded(changed.get("report")),
        samples.ARCHIVE_NAME: encoded(samples.ARCHIVE),
        **samples.PROJECT_FILES,
    }
    data = zipped(files)

    def check():
        with _imported(data) as account:
            assert account.imported == 1, account.problems
            return "refused" if account.problems else "read"

    return data, check


def conversation(make, chance):
    """Draws until a file passes the checks of its records, since no other reaches the database."""
    data, check_records = make(chance)
    while check_records() == "refused":
        data, check_records = make(chance)

    def check():
        with _imported(data) as account:
            for made in Conversation.objects.all():
                _assert_usable(made, account.owner)
            return "read" if account.imported else "refused"

    return data, check


def _assert_usable(made, member):
    """It can be shown, sent to a model, and written to a valid journal."""
    profile = Profile.objects.create(tenant_id=member.tenant_id, owner=member, **PROFILE)
    Conversation.objects.update(profile=profile)
    _, token = tokens.issue_token(principal=member, who=OPERATOR, name="fuzz", scopes=None)
    client = APIClient(headers={"Authorization": f"Bearer {token}"})
    for page in PAGES:
        answer = client.get(f"/api/v1/conversations/{made.id}/{page}")
        assert answer.status_code == 200, f"{page} gives {answer.content}"
    list(Source(io.BytesIO(b"".join(journal_of(made)))))


TARGETS = {
    "stored-export": own_export,
    "stored-journal": partial(conversation, imports.changed_journal),
    "stored-archive": partial(conversation, imports.changed_archive),
}
