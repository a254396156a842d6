"""What the admin's pages offer and say, and where their links lead."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from chat.files.attachments import listed
from chat.models import Attachment, Message
from tests.archive.retention import desk
from tests.archive.retention.desk import CONVERSATIONS, QUEUE, act
from tests.support import moves
from tests.support.team import Person

pytestmark = pytest.mark.one_process


def test_an_admins_reason_is_in_the_audit_log_alone(team):
    id = desk.chat(team.member)
    for action, status in (("archive", "archived"), ("restore", "active")):
        act(team.admin, CONVERSATIONS, action, id, reason="Suspected fraud")
        assert desk.status(team.admin, id) == status
        for path in ("archives/", "archives/?status=restored", "notifications/"):
            assert "fraud" not in team.member.api.get(f"/api/v1/{path}").text
    assert "Suspected fraud" in team.auditor.api.get("/api/v1/audit/").text


@pytest.mark.parametrize("archived", [False, True])
def test_reading_gives_a_messages_files_and_records_each(team, archived):
    id = team.member.create("conversations/")["id"]
    chat, page, keys = f"conversations/{id}/", f"{CONVERSATIONS}/{id}/read", []
    for name in ("lease.txt", "offer.txt"):
        file = {"file": SimpleUploadedFile(name, f"About {name}\r\n".encode())}
        keys.append(
            team.member.api.post(f"/api/v1/{chat}attachments/", file, format="multipart").json()["id"]
        )
    message = team.member.create(chat + "messages/", role="user", content="See")["id"]
    with team.member.scope():
        Attachment.objects.update(message=message)
        Message.objects.update(attachments=[listed(each) for each in Attachment.objects.all()])
    if archived:
        moves.archive(team.member, id)

    assert "lease.txt" in desk.submit(team.auditor, page, reason="Why", after=0).text
    download = desk.submit(team.auditor, page, reason="Why", after=0, file=keys[1])
    assert download.getvalue() == b"About offer.txt\r\n"
    assert download["Content-Disposition"] == 'attachment; filename="offer.txt"'
    assert desk.trail(team.auditor, id)[-1] == ("auditor", "conversation.file_read")
    assert "No such file" in desk.submit(team.auditor, page, reason="Why", after=0, file=id).text


def test_a_kept_item_offers_only_what_applies_to_it(team):
    desk.archived_chat(team.member)
    policy = team.admin.create("policies/", name="All", review_after_days=0)
    act(team.admin, "retention/policy", "run", policy["id"])
    [item] = desk.listed(team.admin, QUEUE)
    act(team.admin, QUEUE, "keep", item.pk, until="2999-01-01")

    buttons = team.admin.browser().get(f"/admin/{QUEUE}/{item.pk}/change/").context["row_actions"]
    menu = team.admin.browser().get(f"/admin/{QUEUE}/?state=kept").context["action_form"].fields["action"]

    assert [each["name"] for each in buttons] == ["stop_keeping", "restore", "hold"]
    assert [name for name, _ in menu.choices] == ["", "stop_keeping", "restore", "hold"]


def test_a_list_offers_to_show_all_only_when_it_is_narrowed(team):
    client = team.admin.browser()
    whole, none = (client.get(f"/admin/audit/entry/{query}").text for query in ("", "?q=nothing-at-all"))
    assert ("Show all" in whole, " rows" in whole) == (False, True)
    assert ("Show all" in none, "0 audit log" in none, "Nothing matches" in none) == (True, False, True)


def test_links_between_the_portal_and_the_admin_keep_their_tenant(team):
    client = Person(team.outsider.email, "acme", "admin").browser()
    acme, other = team.admin.tenant_id, team.outsider.tenant_id
    client.post("/tenant/switch/", {"tenant": other}, format="multipart")

    assert client.get(f"/?tenant={acme}").context["boot"]["tenant"] == acme
    queue = client.get(f"/admin/{QUEUE}/?tenant={acme}&state=all", follow=True)
    assert (queue.redirect_chain[-1][0], queue.context["me"].tenant_id) == (
        f"/admin/{QUEUE}/?state=all",
        acme,
    )
    assert f'href="/?tenant={acme}"' in queue.text
    assert team.admin.browser().get(f"/admin/?tenant={other}").status_code == 404
