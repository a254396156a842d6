"""One person uses everything, and is erased by a server that is killed three times on the way."""

import io
import json
import sys
from contextlib import suppress

import pytest
import requests
import zstandard

from tests.chat.recall.chats import archive, indexed
from tests.support.embedder import ScriptedEmbedder
from tests.support.model import Say
from tests.support.stack import ROOT
from tests.support.team import PASSWORD
from tests.support.waiting import wait_until

# No other word begins alike, so the index, which shares prefixes, has them whole.
WORD, NAME, COLLEAGUES = "zqwombatrix", "xylophena", "kestrels"


def upload(api, path, text, name=None):
    return api.call("POST", path, files={"file": (name or f"{text.split()[0]}.txt", text.encode())})["id"]


def restore(api, id):
    api.post(f"archives/{id}/restore/")
    wait_until(lambda: api.get(f"archives/{id}/")["status"] == "restored", "the restore")


def traces(stack, call):
    return stack.python(f"from tests.archive.erasure import traces; result = traces.{call}")


def write(stack, person, chat, **options):
    """Sends a rule and a file, leaves another file unsent, and has it all summarised."""
    path = f"conversations/{chat}/"
    file = upload(person, f"{path}attachments/", f"{WORD} in a sent file")
    upload(person, f"{path}attachments/", f"{WORD} in a draft")
    text = f"Never mention {WORD} in this project."
    turn = person.post(f"{path}turns/", content=text, attachments=[file], **options)
    assert person.ended(turn)["status"] == "completed"
    traces(stack, f"summarise_and_call({chat!r}, {WORD!r})")


def use_alone(stack, person, embedder):
    vectors = person.post("profiles/", name="Vectors", kind="embedding", base_url=embedder.url, model="e")
    person.patch("memory/", memory="personal", embedding_profile=vectors["id"])
    project = person.post("projects/", name=WORD, system_prompt=WORD, rules=[WORD])["id"]
    upload(person, f"projects/{project}/files/", f"{WORD} in their project")
    person.post("prompts/", name=WORD, text=WORD, shared=True)
    person.post("personal-rules/", text=f"Call me {WORD}.")
    person.post("sessions/", id=WORD, label=WORD, objective=WORD)
    person.post(f"sessions/{WORD}/reports/", summary=WORD)
    chats = [
        person.conversation(title=WORD, system_prompt=WORD, project=project, session_id=WORD) for _ in "ab"
    ]
    for chat in chats:
        write(stack, person, chat)
    archive(person, chats[1])
    messages = [{"id": "m", "role": "user", "content": WORD, "parentId": None, "childrenIds": []}]
    export = [{"title": WORD, "chat": {"title": WORD, "messages": messages}}]
    started = upload(person, "imports/", json.dumps(export), f"{WORD}.json")
    wait_until(lambda: person.get(f"imports/{started}/")["status"] != "running", "the import")


def use_together(stack, model, person, colleague, profile):
    """Returns the colleague's live chat, their archived one, and one that was given to them."""
    share = {"member": person.id, "access": "write"}
    project = colleague.post("projects/", name="Birds")["id"]
    colleague.post(f"projects/{project}/shares/", **share)
    upload(colleague, f"projects/{project}/files/", f"{COLLEAGUES} in their own file")
    upload(person, f"projects/{project}/files/", f"{WORD} in a shared project")
    colleague.post("sessions/", id="birds")
    colleague.post("sessions/birds/shares/", **share)
    person.post("sessions/birds/reports/", summary=WORD, progress={"step": WORD})
    chats = [colleague.conversation(title="Birds") for _ in "ab"]
    for chat in chats:
        model.queue(Say("They hover."))
        file = upload(colleague, f"conversations/{chat}/attachments/", f"{COLLEAGUES} hunt voles")
        colleague.ended(
            colleague.post(f"conversations/{chat}/turns/", content=COLLEAGUES, attachments=[file])
        )
        colleague.post(f"conversations/{chat}/shares/", **share)
        write(stack, person, chat, profile=profile)
    person.call("PUT", f"ratings/{colleague.messages(chats[0])[1]['id']}/", {"value": "up", "comment": WORD})
    archive(colleague, chats[1])
    given = person.conversation()
    write(stack, person, given)
    wait_until(lambda: WORD in person.get(f"conversations/{given}/")["title"], "a title")
    restore(person, archive(person, given))
    person.post(f"conversations/{given}/offer/", member=colleague.id)
    colleague.post(f"conversations/{given}/accept/")
    wait_until(lambda: colleague.get(f"conversations/{given}/")["owner"] == colleague.id, "the hand-over")
    return *chats, given


def files_with(stack, word):
    def content(path):
        data = path.read_bytes()
        if data.startswith(zstandard.FRAME_HEADER):
            return (
                zstandard.ZstdDecompressor().stream_reader(io.BytesIO(data), read_across_frames=True).read()
            )
        return data

    files = (path for path in stack.data.rglob("*") if path.is_file())
    return [path.name for path in files if word.encode() in content(path).lower()]


@pytest.fixture
def embedder():
    with ScriptedEmbedder() as scripted:
        yield scripted


def test_no_byte_is_left_after_an_erasure_that_crashes(new_stack, model, embedder):
    stack = new_stack(XSESSION_LEASE_SECONDS="3")
    stack.program = [sys.executable, str(ROOT / "tests/archive/crashing.py")]
    owner = stack.start().client()
    person = stack.client("member", tenant=owner.tenant, password=PASSWORD)
    for each in (owner, person):
        each.id = each.get("me/")["id"]
    person.patch("me/", name=NAME.title())
    person.signed_in(PASSWORD)
    owner.profile(model)
    profile = person.profile(model, api_key="sk-theirs")["id"]
    model.always(Say(f"You said {WORD}."))
    model.always(Say(f"About {WORD}"), purpose="title")
    use_alone(stack, person, embedder)
    live, archived, given = use_together(stack, model, person, owner, profile)
    traces(stack, f"keep_records({person.id!r}, {owner.id!r}, {WORD!r})")
    case = owner.post("cases/", name="Suit", reason="A subpoena")["id"]
    wait_until(lambda: owner.get(f"cases/{case}/")["status"] == "ready", "the case")
    indexed(person), indexed(owner)
    assert traces(stack, f"kinds_lacking({person.id!r})") == [], "Have the person make each kind of content."
    assert {"chat.Passage", "chat.FileText", "cases.Hit"} <= set(traces(stack, f"tables_with({WORD!r})"))
    assert files_with(stack, WORD)
    assert stack.python("result = Vector.objects.count()")
    usage = "result = str([list(m.objects.order_by('pk').values_list()) for m in (ModelCall, Meter)])"
    spent, route = stack.python(usage), f"members/{person.id}/erase/"

    crash = stack.data / "crash"
    crash.write_text("purging")
    # The worker may die before the answer is sent.
    with suppress(requests.ConnectionError):
        assert owner.request("POST", route, json={"reason": "Request 2291"}).status_code == 202
    # Inside a transaction, between a rewritten archive and its row, and inside a live chat's last step.
    for next_point in ("saved", "redacting"):
        assert stack.worker.wait(60) == -9
        crash.write_text(next_point)
        # It may reach that point before it is seen to have started.
        with suppress(AssertionError):
            stack.start()
    assert stack.worker.wait(60) == -9
    crash.unlink()
    stack.start()
    wait_until(lambda: owner.get(route)["erasure"]["status"] == "done", "the erasure")

    for word in (WORD, NAME):
        assert (files_with(stack, word), traces(stack, f"tables_with({word!r})")) == ([], [])
    assert traces(stack, f"tables_with({person.email!r})") == ["audit.Entry"]
    assert stack.python("result = [m.objects.count() for m in (Vector, Sketch, Session)]") == [0, 0, 0]
    assert (owner.get(route)["removes"], stack.python(usage)) == ([], spent)
    assert person.request("GET", "me/").status_code == 401
    verified = stack.run("verify")
    assert verified.returncode == 0, verified.stdout + verified.stderr

    restore(owner, next(each["id"] for each in owner.all("archives/") if each["status"] == "stored"))
    for chat in (live, archived):
        messages = owner.messages(chat)
        assert [each["content"] for each in messages] == [COLLEAGUES, "They hover.", "[Erased]", "[Erased]"]
        assert [len(each["attachments"]) for each in messages] == [1, 0, 0, 0]
    assert owner.get(f"conversations/{given}/")["title"] == "[Erased]"
    assert owner.say(archived, "Go on.")["status"] == "completed"
    told = model.of("turn")[-1].text
    assert "hunt voles" in told
    assert "by Erased member]\n[Erased]" in told
    assert WORD not in told
    indexed(owner)
    assert {hit["conversation"] for hit in owner.all("search/", q=COLLEAGUES)} >= {live, archived}
    assert "Traceback" not in stack.log()
