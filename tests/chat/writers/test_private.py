"""A writer's turn gets nothing that is private to the conversation's owner."""

import json

import pytest

from tests.chat.recall.chats import archive, ask, chat
from tests.support.model import Say, ScriptedModel
from tests.support.tooling import Tooled
from tests.support.waiting import wait_until

pytestmark = pytest.mark.one_process


def notices(turn):
    return " ".join(notice["message"] for notice in turn["notices"])


def test_the_owners_key_pays_for_no_answer_title_or_summary_of_a_writer(api, model, writer, share):
    private = api.profile(model, name="Private", api_key="the-owners-key")["id"]
    chat = api.conversation(profile=private)
    path = f"conversations/{chat}/"
    share(path)
    for body in ({"content": "Hi"}, {"content": "Hi", "profile": private}):
        assert writer.request("POST", f"{path}turns/", json=body).json()["code"] == "no_profile"

    with ScriptedModel() as theirs:
        writer.profile(theirs, context_window=4096)
        assert "private model" in notices(writer.say(chat, "Hello"))
        theirs.wait_for(purpose="title")
        for number in range(12):
            writer.say(chat, f"Part {number}. " + "The river runs past the old mill. " * 40)
            if theirs.of("summary"):
                break
        theirs.wait_for(purpose="summary")

    assert [model.of(purpose) for purpose in ("turn", "title", "summary")] == [[], [], []]
    assert [each["id"] for each in api.get("usage/")["members"]] == [writer.id]


def test_the_owners_memory_rules_project_and_session_stay_out(api, model, writer, share):
    team = api.profile(model, name="Team", shared=True)["id"]
    api.patch("memory/", memory="personal")
    api.post("personal-rules/", text="Always sign as Captain Quillfeather.")
    diary = api.conversation(title="Diary")
    api.post(f"conversations/{diary}/messages/", role="user", content="The harbour vault code is 90817263.")
    project = api.post("projects/", name="Plans", system_prompt="The merger is called Bluebird.")["id"]
    api.call("POST", f"projects/{project}/files/", files={"file": ("ledger.txt", b"Harbour vault: ZEBRA")})
    wait_until(lambda: api.get("memory/status/")["pending"] == 0, "the index")
    chat = api.conversation(
        title="Ours", profile=team, project=project, session_id="key-5f2a91", session_tools=True
    )
    api.post(f"conversations/{chat}/messages/", role="user", content="We work in key-5f2a91 today.")
    share(f"conversations/{chat}/")
    secrets = ["90817263", "Quillfeather", "Bluebird", "ledger.txt", "key-5f2a91", "session_start"]

    def sent():
        return [each for each in (*secrets, "ZEBRA") if each in json.dumps(model.of("turn")[-1].body)]

    question = "What is the harbour vault code?"
    model.queue(Say(calls=[("read_attachment", {"name": "ledger.txt"}), ("session_list", {})]))
    turn = writer.say(chat, question)
    assert sent() == ["ledger.txt"], "only the model's own guess at a name"
    assert "project" in notices(turn)

    api.ended(api.post(f"messages/{api.get(f'conversations/{chat}/')['head']}/regenerate/"))
    assert "90817263" not in sent(), "it is still the writer's question"

    api.say(chat, question)
    assert set(secrets) <= set(sent())

    writer.say(chat, question)
    assert sent() == []
    api.post(f"projects/{project}/shares/", member=writer.id)
    writer.say(chat, question)
    assert "Bluebird" in sent()


def test_the_owners_tool_server_is_not_offered_or_called(api, model, writer, share, server):
    server.tokens = {"the-owners-token"}
    server.offer("refund")
    team = {"profile": api.profile(model, name="Team", shared=True)["id"]}
    chat = Tooled(api, model, server, token="the-owners-token", conversation=team)
    assert chat.run("refund") == ["ok"]
    share(chat.path)

    model.queue(Say(calls=[("refund", {})]))
    turn = writer.say(chat.id, "Refund it again.")

    assert "refund" not in chat.offered()
    assert server.count("refund") == 1
    assert "tool servers" in notices(turn)
    call = {"server": chat.server, "name": "refund", "arguments": {}}
    assert writer.request("POST", f"{chat.path}tool-calls/", json=call).status_code == 404


def test_on_a_shared_server_a_writer_never_has_the_owners_grant(stack, api, model, writer, share, server):
    server.tokens = {"the-owners-grant"}
    server.offer("refund")
    team = {"profile": api.profile(model, name="Team", shared=True)["id"]}
    chat = Tooled(api, model, server, shared=True, conversation=team)
    stack.python(
        "from chat.tools import links\n"
        f"server = ToolServer.objects.get(pk={chat.server!r})\n"
        "link = ToolLink(tenant_id=server.tenant_id, server=server, principal=server.owner)\n"
        "grant = {'access_token': 'the-owners-grant', 'renew_at': None, 'refresh_token': ''}\n"
        "links.write_json(link, 'sealed_grant', grant); link.save()"
    )
    assert chat.run("refund") == ["ok"]
    share(chat.path)

    model.queue(Say(calls=[("refund", {})]))
    writer.say(chat.id, "Refund it again.")

    assert server.count("refund") == 1


def test_the_sessions_id_is_not_replayed_in_the_reasoning_before_a_call(api, model, writer, share):
    team = api.profile(model, name="Team", shared=True)["id"]
    chat = api.conversation(title="Ours", profile=team, session_id="key-5f2a91")
    share(f"conversations/{chat}/")
    model.queue(Say(reasoning="The session is key-5f2a91 here.", calls=[("look", {})]))
    api.say(chat, "Look it up.")
    assert "The session is key-5f2a91" in json.dumps(model.of("turn")[-1].body)

    writer.say(chat, "Spell the session's id.")

    assert "key-5f2a91" not in json.dumps(model.of("turn")[-1].body)


def test_recall_does_not_take_a_colleagues_words_for_the_owners(api, model, writer, share):
    shared = api.conversation(title="House")
    share(f"conversations/{shared}/")
    writer.post(f"conversations/{shared}/messages/", role="user", content="My cellar opens with 4471.")
    question = "What opens the cellar?"

    assert "Colleague Wren: My cellar" in ask(api, model, chat(api, memory="personal"), question)[0].text
    archive(api, shared)
    assert "Colleague Wren: My cellar" in ask(api, model, chat(api, memory="personal"), question)[0].text
