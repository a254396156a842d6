"""An offboarding on the running product."""

import json

from tests.chat.documents import library
from tests.chat.recall.chats import archive, indexed
from tests.support.waiting import wait_until


def test_the_receiver_goes_on_with_their_own_key_and_none_of_the_leavers_rules(stack, model):
    admin = stack.client()
    leaver, receiver = (stack.client("member", tenant=admin.tenant) for _ in range(2))
    leaver.profile(model, model="leavers")
    receiver.profile(model, model="receivers")
    leaver.post("personal-rules/", text="Always mention walruses.")
    live, old = leaver.conversation(title="Live"), leaver.conversation(title="Old")
    leaver.say(live, "The supplier is Quince Ltd.")
    archive(leaver, old)
    route = f"members/{leaver.get('me/')['id']}/offboarding/"

    admin.post(route, to=receiver.get("me/")["id"], hand_over=["conversations"], reason="Left", remove=True)

    wait_until(lambda: admin.get(route)["offboarding"]["status"] == "done", "the offboarding")
    wait_until(lambda: [each["conversation"] for each in receiver.all("archives/", status="stored")] == [old])
    wait_until(lambda: receiver.all("search/", q="quince"), "the index")
    assert receiver.say(live, "Who supplies us?")["status"] == "completed"
    first, last = (json.dumps(request.body) for request in (model.requests[0], model.requests[-1]))
    assert "walruses" in first
    assert "walruses" not in last
    assert '"model": "receivers"' in last
    assert f"[Written in this chat by {leaver.email}]\\nThe supplier is Quince Ltd." in last


def test_an_archive_arrives_with_its_attachment_and_its_sources_in_a_private_project(stack, model):
    admin = stack.client()
    leaver = stack.client("member", tenant=admin.tenant)
    admin.profile(model, context_window=8192, tools=False, shared=True)
    chat = leaver.conversation(
        title="Flat", project=library.project_with(leaver, {"rules.txt": library.long_text()})
    )
    file = library.attach(leaver, chat, "note.txt", b"Bins go out on Monday.")
    library.send(leaver, chat, library.QUESTION, file)
    before = [(each["content"], each["attachments"], each["sources"]) for each in leaver.messages(chat)]
    assert "rules.txt" in [source["name"] for source in before[-1][2]]
    archive(leaver, chat)
    route = f"members/{leaver.get('me/')['id']}/offboarding/"

    admin.post(route, to=admin.get("me/")["id"], hand_over=["conversations"], reason="Left", remove=True)

    [stored] = wait_until(lambda: admin.all("archives/", status="stored"), "the new archive")
    admin.post(f"archives/{stored['id']}/restore/")
    wait_until(lambda: admin.get(f"archives/{stored['id']}/")["status"] == "restored", "the restore")
    indexed(admin)
    assert [
        (each["content"], each["attachments"], each["sources"]) for each in admin.messages(chat)
    ] == before
    download = admin.request("GET", f"conversations/{chat}/attachments/{file}/")
    assert download.content == b"Bins go out on Monday."
