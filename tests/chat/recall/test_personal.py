"""Recall from a person's other chats and archives."""

import json
import random

import pytest

from tests.chat.recall.chats import append, archive, ask, chat, indexed
from tests.support.waiting import wait_until

FACT = "The cellar door opens with 4471."
QUESTION = "How do I open the cellar?"


def texts(sources):
    return {source["text"] for source in sources}


def test_other_chats_are_recalled_only_once_that_is_chosen(api, model):
    other = chat(api, FACT, title="House")
    assert ask(api, model, chat(api), QUESTION)[1] == []
    assert api.patch("memory/", memory="personal")["memory"] == "personal"
    request, sources = ask(api, model, chat(api), "What opens the cellar door?")
    assert 'chat "House"]' in request.text
    assert (sources[0]["text"], sources[0]["name"], sources[0]["conversation"]) == (FACT, "House", other)
    assert api.post("conversations/", memory="conversation")["memory"] == "conversation"


def test_an_archive_is_recalled_by_hashes_with_no_restore_and_forgotten_again(stack, api, model):
    other = chat(api, FACT, title="House")
    [said] = api.messages(other)
    stored = archive(api, other)
    rows = f"result = list(Passage.objects.filter(source={other!r}).values_list('stems', 'terms'))"
    assert (indexed(api)["archives"], stack.python(rows)) == (0, [])

    # The first question does not have to wait for a second one.
    conversation = chat(api, memory="personal")
    request, [source] = ask(api, model, conversation, QUESTION)
    assert FACT in request.text
    assert (source["kind"], source["archive"], source["message"]) == ("archive", stored, said["id"])
    [(stems, terms)] = stack.python(rows)
    assert (terms, {"cellar", "door", "4471"} & set(stems.split())) == ("", set())
    assert (api.get(f"archives/{stored}/")["status"], api.all("search/", q="4471")) == ("stored", [])
    assert "No problem found" in stack.command("verify")

    api.patch(f"conversations/{conversation}/", memory="conversation")
    wait_until(lambda: stack.python(rows) == [], "the hashes to go")
    assert api.messages(conversation)[-1]["sources"] == [source]
    api.post(f"archives/{stored}/restore/")
    wait_until(lambda: api.get(f"conversations/{other}/")["status"] == "active")
    assert [each["kind"] for each in api.messages(conversation)[-1]["sources"]] == ["message"]
    api.delete(f"conversations/{other}/")
    assert api.messages(conversation)[-1]["sources"] == []


def test_a_lost_archive_file_costs_its_passages_and_the_turn_says_so(stack, api, model):
    api.patch("memory/", memory="personal")
    stored = archive(api, chat(api, FACT))
    chat(api, "The cellar is damp.")
    indexed(api)
    [file] = stack.data.glob(f"archives/*/{stored}*")
    kept = file.read_bytes()
    file.unlink()
    conversation = chat(api)
    turn = api.say(conversation, QUESTION)
    file.write_bytes(kept)
    assert [notice["code"] for notice in turn["notices"]] == ["recall_incomplete"]
    assert texts(api.messages(conversation)[-1]["sources"]) == {"The cellar is damp."}


@pytest.mark.parametrize("seed", range(2))
def test_recall_gives_exactly_what_its_asker_still_has_and_has_not_left_out(stack, api, model, seed):
    chance = random.Random(seed)
    strangers = [stack.client("member", tenant=api.tenant), stack.client()]
    api.patch("memory/", memory="personal")
    notes = (f"Quince secret{number}" for number in range(1000))
    live, archived, left_out = {}, {}, set()

    def add():
        note = next(notes)
        live[chat(api, note)] = note

    def edit(id):
        live[id] = next(notes)
        api.ended(api.post(f"messages/{api.messages(id)[0]['id']}/edit/", content=live[id]))

    def leave_out(id):
        api.patch(f"conversations/{id}/", **chance.choice([{"recallable": False}, {"memory": "off"}]))
        left_out.add(live[id])

    def delete(id):
        api.delete(f"conversations/{id}/")
        del live[id]

    def move_out(id):
        archived[archive(api, id)] = live.pop(id)

    def edit_and_move_out(id):
        edit(id)
        move_out(id)

    def move_out_and_delete(id):
        api.delete(f"archives/{archive(api, id)}/")
        del live[id]

    def leave_out_and_move_out(id):
        leave_out(id)
        move_out(id)

    def share_from_a_stranger(id):
        for stranger in strangers:
            stranger.post(f"conversations/{chat(stranger, next(notes))}/shares/", member=None)

    changes = [edit, leave_out, delete, move_out, edit_and_move_out, move_out_and_delete]
    changes += [leave_out_and_move_out, share_from_a_stranger]
    chance.shuffle(changes)
    for change in changes:
        add()
        change(chance.choice([id for id, note in live.items() if note not in left_out]))
        indexed(api)
        asking = chat(api, "quince")
        sent = json.dumps(api.get(f"conversations/{asking}/request/"))
        api.delete(f"conversations/{asking}/")
        recalled = {f"Quince secret{number}" for number in range(40) if f"secret{number}\\n" in sent}
        assert recalled == {*live.values(), *archived.values()} - left_out, change.__name__


def test_sharing_forking_and_exporting_reveal_no_other_chat(stack, api, model):
    other = chat(api, FACT, title="Hidden title")
    conversation = chat(api, memory="personal")
    route = f"conversations/{conversation}/"
    reader = stack.client("member", tenant=api.tenant)
    api.post(f"{route}shares/", member=None)
    with reader.socket(conversation) as socket:
        assert texts(ask(api, model, conversation, QUESTION)[1]) == {FACT}
        socket.until("turn.ended")
    theirs, ours = reader.post(f"{route}fork/"), api.post(f"{route}fork/")
    seen = [
        socket.frames,
        reader.messages(conversation),
        reader.messages(theirs["id"]),
        api.messages(ours["id"]),
        reader.request("GET", f"conversations/{theirs['id']}/journal/").text,
        api.request("GET", f"{route}journal/").text,
        api.request("GET", f"{route}export/?format=json").text,
        reader.request("GET", f"{route}export/").text,
    ]
    assert all(QUESTION in str(each) for each in seen)
    assert [each for each in seen if any(secret in str(each) for secret in (other, "4471", "Hidden"))] == []
    assert (theirs["memory"], ours["memory"]) == ("conversation", "personal")


def test_a_reader_sees_no_source_on_a_branch_that_was_edited_away(stack, api, model):
    conversation = chat(api, FACT, "Noted.")
    append(api, conversation, QUESTION, "It is 4471.")
    pointers = [
        {"number": 1, "seq": 1, "start": 0, "end": 32},
        {"number": 2, "seq": 2, "start": 0, "end": 6},
        {"seq": "x"},
    ]
    rows = f"Message.objects.filter(conversation={conversation!r})"
    stack.python(
        f"{rows}.filter(seq=4).update(sources={pointers}); {rows}.filter(seq=2).update(on_path=False)"
    )
    reader = stack.client("member", tenant=api.tenant)
    api.post(f"conversations/{conversation}/shares/", member=None)
    assert texts(reader.messages(conversation)[-1]["sources"]) == {FACT}
    assert texts(api.messages(conversation)[-1]["sources"]) == {FACT, "Noted."}
