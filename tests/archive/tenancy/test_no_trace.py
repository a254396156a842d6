"""A tenant uses everything, and is deleted by two commands that are killed, and then by the server."""

import sys

from tests.archive.erasure.test_no_trace import (
    COLLEAGUES,
    WORD,
    embedder,  # noqa: F401
    files_with,
    traces,
    upload,
    use_alone,
)
from tests.chat.recall.chats import archive, indexed
from tests.support.model import Say
from tests.support.stack import ROOT
from tests.support.waiting import wait_until
from tests.xsession.identity import test_oauth as oauth

ROWS = """
from archive.tenancy import tables
result = [str(list(tables.rows_of(m, {id!r}).order_by("pk").values_list())) for m in tables.in_order()]
"""
# Not by a request: loading SCIM would take the server longer than the deletion does.
PROVISION = """
tenant = Principal.objects.get(pk={id!r}).tenant
user = ScimUser.objects.create(tenant=tenant, principal_id={id!r}, attributes=dict(title={word!r}))
ScimValue.objects.create(tenant=tenant, user=user, attribute="title", value={word!r})
"""


def manage_people(stack, owner, owner_id):
    """Gives a member SCIM's attributes and a group, gives the group things, and offboards the member."""
    person = stack.client("member", tenant=owner.tenant).get("me/")["id"]
    stack.python(PROVISION.format(id=person, word=WORD))
    group = owner.post("groups/", name=WORD, members=[person])["id"]
    owner.patch(f"quotas/{group}/", tokens=5)
    owner.post("policies/", name=WORD, group=group, least_age_days=1)
    owner.post("prompts/", name="For them", text=WORD, groups=[group])
    owner.post(f"members/{person}/offboarding/", to=owner_id, reason=WORD, remove=True)


def test_no_byte_is_left_after_a_deletion_that_crashes(new_stack, model, embedder):  # noqa: F811
    stack = new_stack()
    stack.program = [sys.executable, str(ROOT / "tests/archive/crashing.py")]
    owner, neighbour = stack.start().client(), stack.client()
    me, their_id = owner.get("me/"), neighbour.get("me/")["tenant"]["id"]
    neighbour.profile(model)
    theirs, stored = (neighbour.conversation(title=COLLEAGUES) for _ in "ab")
    file = upload(neighbour, f"conversations/{theirs}/attachments/", f"{COLLEAGUES} hunt voles")
    neighbour.ended(neighbour.post(f"conversations/{theirs}/turns/", content=COLLEAGUES, attachments=[file]))
    archive(neighbour, stored)

    owner.patch("tenant/", name=WORD)
    owner.patch("me/", name=WORD)
    owner.profile(model, name=WORD, summary_profile=owner.profile(model)["id"])
    owner.post("services/", name=WORD)
    owner.post("invitations/", email=f"{WORD}@example.com", role="member")
    app = oauth.App(stack, client_name=WORD)
    app.redeem(oauth.Person(stack, owner).answer(app.link()))
    manage_people(stack, owner, me["id"])
    model.always(Say(f"You said {WORD}."))
    use_alone(stack, owner, embedder)
    traces(stack, f"keep_records({me['id']!r}, {me['id']!r}, {WORD!r})")
    hold = owner.post("holds/", reason=WORD)["id"]
    owner.post(f"holds/{hold}/lift/", reason=WORD)
    case = owner.post("cases/", name=WORD, reason=WORD)["id"]
    wait_until(lambda: owner.get(f"cases/{case}/")["status"] == "ready", "the case")
    indexed(owner), indexed(neighbour)
    holding = set(traces(stack, f"tables_with({WORD!r})"))
    assert {"chat.Passage", "chat.FileText", "cases.Hit", "audit.Entry", "allauth_idp_oidc.Client"} <= holding
    assert {"tenants.Group", "scim.ScimUser", "scim.ScimValue", "offboarding.Offboarding"} <= holding
    assert files_with(stack, WORD)
    assert stack.python("result = Session.objects.count()") == 1
    stack.kill()
    untouched = stack.python(ROWS.format(id=their_id))

    crash = stack.data / "crash"
    # Inside a transaction on the index, and between two files.
    for point in ("passages", "deleted"):
        crash.write_text(point)
        assert stack.run("tenant", "delete", owner.tenant, "--yes").returncode == -9
        assert "deleting" in stack.command("tenant", "list")
    crash.unlink()
    stack.start()
    wait_until(lambda: owner.tenant in stack.command("tenant", "list", "--deleted"), "the deletion")

    for word in (WORD, owner.email):
        assert (files_with(stack, word), traces(stack, f"tables_with({word!r})")) == ([], [])
    assert traces(stack, f"tables_with({me['tenant']['id']!r})") == ["audit.Entry", "audit.Chain"]
    assert [each.name for each in (stack.data / "archives").iterdir()] == [their_id]
    assert stack.python("result = Session.objects.count()") == 0
    assert stack.python(ROWS.format(id=their_id)) == untouched
    assert owner.request("GET", "me/").status_code == 401
    assert stack.command("verify").endswith("No problem found.")
    assert {hit["conversation"] for hit in neighbour.all("search/", q=COLLEAGUES)} == {theirs}
    assert "Traceback" not in stack.log()
