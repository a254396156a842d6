"""A reader's fork or export holds only what REST shows that reader."""

import json

from chat.models import Conversation, Message, Rule, Summary, ToolRun, Turn
from tests.archive.sample import SECRET

HIDDEN = "onlytheowner"
SESSION = f"s-{HIDDEN}-1"


def hide_things_everywhere(chat):
    chat.person.create(f"conversations/{chat.id}/constraints/", text=f"Added by hand: {HIDDEN}")
    chat.person.api.patch(
        chat.url, {"session_id": SESSION, "title": f"On {SESSION}", "system_prompt": SESSION}
    )
    Conversation.objects.update(loaded_tools=[HIDDEN], disabled_tools={HIDDEN: []})
    Rule.objects.exclude(message=None).update(text=f"Edited: {HIDDEN}", edited=True)
    Summary.objects.update(text=HIDDEN)
    Turn.objects.update(error_code="failed", error_message=HIDDEN, notices=[{"code": "a", "message": HIDDEN}])
    Message.objects.filter(on_path=False).update(content=HIDDEN)
    arguments = json.dumps({"session_id": SESSION, "q": "rent"})
    call = {"id": "c1", "name": "look", "arguments": arguments, "extra": {"signature": HIDDEN}}
    Message.objects.filter(seq=2).update(tool_calls=[call], provider_fields={"thought": HIDDEN})
    Message.objects.filter(role="tool").update(content=f"Found {SECRET} in {SESSION}")
    result = {"content": [{"type": "text", "text": SESSION}], "structuredContent": {"more": HIDDEN}}
    ToolRun.objects.update(arguments=arguments, result=result)


def test_a_reader_takes_away_nothing_that_is_hidden_from_them(chat, team):
    hide_things_everywhere(chat)
    chat.person.create(f"conversations/{chat.id}/shares/", member=str(team.teammate.principal.id))
    reader = team.teammate
    reader.profile()

    fork = f"/api/v1/conversations/{reader.create(f'conversations/{chat.id}/fork/')['id']}/"
    markdown = reader.api.get(chat.url + "export/")

    for taken in (reader.api.get(fork + "journal/").getvalue(), markdown.getvalue()):
        assert (SECRET.encode() in taken, b"rent" in taken, HIDDEN.encode() in taken) == (True, True, False)
    assert HIDDEN not in markdown["Content-Disposition"]
    rules = reader.api.get(fork + "constraints/").json()["results"]
    assert [rule["text"] for rule in rules] == ["Never use Docker in this project."]
    assert SECRET in reader.api.get(fork + "request/").json()["messages"][-5]["content"]
    assert len(reader.api.get(fork + "tool-calls/").json()["results"]) == 1
    assert {
        reader.api.get(chat.url + route).status_code for route in ("journal/", "export/?format=json")
    } == {404}


def test_the_owners_fork_keeps_all_of_it(chat):
    hide_things_everywhere(chat)

    fork = chat.person.create(f"conversations/{chat.id}/fork/")

    assert fork["session_id"] == SESSION
    assert (
        chat.person.api.get(f"/api/v1/conversations/{fork['id']}/request/").json()
        == chat.get("request/").json()
    )
