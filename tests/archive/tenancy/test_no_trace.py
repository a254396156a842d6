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
from tests.support.team import PASSWORD
from tests.support.waiting import wait_until
from tests.xsession.identity import test_oauth as oauth

ROWS = """
from archive.tenancy import tables
result = [str(list(tables.rows_of(m, {id!r}).order_by("pk").values_list())) for m in tables.in_order()]
"""


def test_no_byte_is_left_after_a_deletion_that_crashes(new_stack, model, embedder):  # noqa: F811
    stack = new_stack()
    stack.program = [sys.executable, str(ROOT / "tests/archive/crashing.py")]
    owner, neighbour = stack.start().client(password=PASSWORD), stack.client()
    me, their_id = owner.get("me/"), neighbour.get("me/")["tenant"]["id"]
    neighbour.profile(model)
    theirs, stored = (neighbour.conversation(title=COLLEAGUES) for _ in "ab")
    file = upload(neighbour, f"conversations/{theirs}/attachments/", f"{COLLEAGUES} hunt voles")
    neighbour.ended(neighbour.post(f"conversations/{theirs}/turns/", content=COLLEAGUES, attachments=[file]))
    archive(neighbour, stored)

    owner.patch("tenant/", name=WORD)
    owner.patch("me/", name=WORD)
    owner.signed_in(PASSWORD)
    owner.profile(model, name=WORD, summary_profile=owner.profile(model)["id"])
    owner.post("services/", name=WORD)
    owner.post("invitations/", email=f"{WORD}@example.com", role="member")
    app = oauth.App(stack, client_name=WORD)
    app.redeem(oauth.Person(stack, owner).answer(app.link()))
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
    assert files_with(stack, WORD)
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
