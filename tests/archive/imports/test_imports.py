import codecs
import io
import zipfile

import pytest

from tests.archive.imports import exports
from tests.archive.imports.exports import (
    chatgpt,
    encoded,
    gpt_line,
    gpt_message,
    long_chat,
    picture_part,
    zipped,
)
from tests.support.files import png
from tests.support.waiting import wait_until


def ended(api, job):
    return wait_until(
        lambda: (now := api.get(f"imports/{job['id']}/"))["status"] != "running" and now, "the import"
    )


def upload(api, data):
    return api.call("POST", "imports/", files={"file": ("download (1)", data)})


def outcome(api, data):
    job = ended(api, upload(api, data))
    return job["status"], job["imported"], job["skipped"]


@pytest.mark.parametrize("product", ["chatgpt", "claude", "librechat", "open_webui"])
def test_titles_times_branches_reasoning_and_tools_arrive_once(api, model, product):
    data = encoded([getattr(exports, product)()])
    assert outcome(api, data) == ("completed", 1, 0)
    assert outcome(api, data) == ("completed", 0, 1)

    [conversation] = api.all("conversations/", q="rain")
    question, step, result, answer = api.messages(conversation["id"])
    assert (conversation["title"], question["created_at"]) == ("Rain", "2023-11-14T22:13:21Z")
    assert conversation["updated_at"].startswith("2023-11-14")
    assert [m["content"] for m in (question, step, result, answer)] == ["Will it rain?", "", "Wet", "Yes."]
    assert (step["reasoning"], step["tool_calls"][0]["name"]) == ("Look it up.", "web")
    assert result["tool_call_id"] == step["tool_calls"][0]["id"]
    assert "Perhaps." in [
        each["content"] for each in api.get(f"messages/{question['id']}/answers/")["answers"]
    ]
    assert api.say(conversation["id"], "Thanks")["status"] == "completed"
    assert [message["role"] for message in model.of("turn")[0].messages if message["role"] != "system"] == [
        "user",
        "assistant",
        "tool",
        "assistant",
        "user",
    ]


@pytest.mark.one_process
def test_a_file_is_known_by_its_content_however_it_was_saved(api):
    one, two = chatgpt("g1"), chatgpt("g2")
    others = {
        "user.json": b'{"id": "me"}',
        "chat.html": b"<html>",
        "a.png": png(),
        "feedback.json": b'[{"id": 1}]',
    }
    assert outcome(
        api,
        zipped(
            {"conversations-000.json": encoded([one]), "conversations-001.json": encoded([two]), **others}
        ),
    ) == ("completed", 2, 0)
    for saved in (
        codecs.BOM_UTF8 + encoded([one, two], indent=2, sort_keys=False).replace(b"\n", b"\r\n"),
        encoded([one, two]).decode().encode("utf-16"),
        b"\n" + encoded(one) + b"\r\n\r\n" + encoded(two),
        encoded(one, indent=1) + encoded(two, indent=1),
        zipped(
            {"Export/data.txt": encoded([one, two]), "__MACOSX/Export/._data.txt": b"\0\5", "Export/": b""}
        ),
        zipped({"inner.zip": zipped({"conversations.json": encoded([one, two])})}),
    ):
        assert outcome(api, saved) == ("completed", 0, 2)


@pytest.mark.one_process
def test_the_model_gets_imported_files_and_pictures_and_search_finds_an_extension(api, model):
    attached = {"attachments": [{"id": "file-a", "name": "lease.txt"}]}
    question = gpt_message("user", picture_part("file_b"), "Draw it", metadata=attached)
    start = (question, gpt_message("assistant", picture_part("file_c")))
    files = {"file-a-lease.txt": b"Rent is 900.", "file_b.dat": png(), "file_c.dat": png()}
    for messages in (start, (*start, "A kestrel", "Fine")):
        assert outcome(api, zipped({"conversations.json": encoded([gpt_line(*messages)]), **files}))[1] == 1

    [conversation] = api.all("conversations/")
    wait_until(lambda: api.all("search/", q="kestrel"))
    assert api.say(conversation["id"], "Thanks")["status"] == "completed"
    [request] = model.of("turn")
    assert "Rent is 900." in str(request.messages)
    assert [each["role"] for each in request.messages if "data:image" in str(each)] == ["user"]


def test_a_bad_conversation_is_named_and_the_others_arrive(api):
    looping = chatgpt("g3", "Loop")
    looping["mapping"]["ask"]["parent"] = "first"
    odd = chatgpt("g4", None, "A\0b \ud83d c")
    job = ended(
        api, upload(api, encoded([{"title": "Torn"}, chatgpt(), looping, odd, 7, chatgpt("g5")])[:-40])
    )

    assert (job["status"], job["imported"]) == ("completed", 2)
    assert [problem["conversation"] for problem in job["problems"]] == [
        "Torn",
        "Loop",
        "The file, item 5",
        "The file",
    ]
    assert sorted(row["title"] for row in api.all("conversations/")) == ["Ab c", "Rain"]
    for nonsense in (b"", b"name,age\n", b'{"a": 1}', png()):
        [problem] = ended(api, upload(api, nonsense))["problems"]
        assert "No conversation was found" in problem["message"]
    [problem] = ended(api, upload(api, encoded(chatgpt())[:-20]))["problems"]
    assert "not valid JSON" in problem["message"]


def test_a_zip_that_unpacks_past_the_limit_is_refused_at_once(team, settings):
    settings.XSESSION_MAX_IMPORT_BYTES = 100_000
    bomb = io.BytesIO(zipped({"conversations.json": b" " * 200_000}))
    refused = team.member.api.post("/api/v1/imports/", {"file": bomb}, format="multipart")
    assert (refused.status_code, refused.json()["code"]) == (413, "import_too_large")


@pytest.mark.one_process
def test_a_history_far_past_the_window_goes_on_at_once_with_its_rules(api, model):
    rule = "Never use Docker in this project."
    assert outcome(api, encoded([long_chat("Long", 1500, first=rule)])) == ("completed", 1, 0)
    [conversation] = api.all("conversations/")
    assert api.say(conversation["id"], "Where were we?")["status"] == "completed"
    assert f"- {rule}" in model.of("turn")[0].text


@pytest.mark.one_process
@pytest.mark.slow
def test_an_import_that_is_killed_resumes_and_the_command_does_the_same(new_stack, tmp_path):
    stack = new_stack(XSESSION_LEASE_SECONDS="3").start()
    api = stack.client()
    data = encoded([long_chat(f"Chat {n}", 110 if n % 10 else 3, size=3) for n in range(30)])
    job = upload(api, data)
    wait_until(lambda: api.get(f"imports/{job['id']}/")["imported"])
    stack.kill()
    assert stack.python("result = Import.objects.get().status") == "running"
    stack.start()

    assert (ended(api, job)["imported"], len(api.all("conversations/"))) == (30, 30)
    wait_until(lambda: stack.python("result = Conversation.objects.count() == 30"), "the cut one to go")
    (tmp_path / "export").write_bytes(data)
    assert (
        stack.run("import", tmp_path / "export", "--owner", api.email, "--tenant", api.tenant).stdout
        == "Imported 0, skipped 30.\n"
    )
    assert "No problem found" in stack.command("verify")


def test_a_tenants_export_imports_again_whole(api, stack, model):
    member = stack.client("member", tenant=api.tenant)
    member.profile(model)
    project = member.post("projects/", name="Flat", rules=["Be brief."])["id"]
    member.call("POST", f"projects/{project}/files/", files={"file": ("lease.txt", b"Rent is 900.")})
    member.post("prompts/", name="Review", text="Review this")
    member.post("personal-rules/", text="Call me Jo.")
    live, old = (
        member.conversation(title="Live", project=project, pinned=True),
        member.conversation(title="Old"),
    )
    file = member.call("POST", f"conversations/{live}/attachments/", files={"file": ("a.png", png())})["id"]
    member.ended(
        member.post(f"conversations/{live}/turns/", content="Never use Docker here.", attachments=[file])
    )
    member.say(old, "Long ago")
    archive = member.post(f"conversations/{old}/archive/")["id"]
    wait_until(lambda: member.get(f"archives/{archive}/")["status"] == "stored")
    assert member.request("GET", "export/?of=tenant&reason=Mine").status_code == 403
    assert api.request("GET", "export/?of=tenant").status_code == 400
    assert zipfile.ZipFile(io.BytesIO(api.request("GET", "export/").content)).namelist() == ["xsession.json"]
    data = api.request("GET", "export/?of=tenant&reason=Moving").content

    assert outcome(api, data) == ("completed", 0, 2)

    admin = stack.client()
    admin.profile(model, shared=True)
    stack.command("adduser", member.email, "--tenant", admin.tenant, "--role", "member")
    moved = type(api)(stack.url, stack.command("token", member.email, "--tenant", admin.tenant))
    with zipfile.ZipFile(io.BytesIO(data)) as bundle:
        repacked = zipped({f"folder/{name}": bundle.read(name) for name in reversed(bundle.namelist())})
    assert outcome(admin, repacked) == ("completed", 2, 0)
    assert outcome(admin, data) == ("completed", 0, 2)

    [copy] = moved.all("conversations/", pinned="true")
    assert moved.get(f"conversations/{copy['id']}/request/") == member.get(f"conversations/{live}/request/")
    assert moved.request("GET", f"conversations/{copy['id']}/attachments/{file}/").content == png()
    originals = (
        f"ProjectFile.objects.filter(project={copy['project']!r}).values_list('original__size', flat=True)"
    )
    assert stack.python(f"result = list({originals})") == [len("Rent is 900.")]
    assert [each["title"] for each in moved.all("archives/")] == ["Old"]
    assert (len(moved.all("projects/")), len(moved.all("prompts/")), admin.all("conversations/")) == (
        1,
        1,
        [],
    )


def test_one_conversation_as_markdown_and_as_json(api):
    outcome(api, encoded([chatgpt()]))
    [original] = api.all("conversations/")
    path = f"conversations/{original['id']}/"
    markdown = api.request("GET", path + "export/?format= Markdown").text
    assert markdown.startswith("# Rain\n\n## System prompt\n\nAbout the user:\nPrivate\n")
    assert ("\n\n## User, 2023-11-14 22:13 UTC\n\nWill it rain?\n") in markdown
    assert "> Reasoning: Look it up." in markdown
    assert "```\nWet\n```" in markdown

    whole = api.request("GET", path + "export/?format=json")
    assert len(whole.json()["messages"]) == 5
    assert outcome(api, whole.content) == ("completed", 1, 0)
    journal = api.request("GET", path + "journal/").content
    assert outcome(api, journal) == ("completed", 0, 1)
    cut = ended(api, upload(api, journal[:-400]))
    assert (cut["skipped"], "torn" in cut["problems"][0]["message"]) == (1, True)


def test_an_admins_import_gives_no_personal_rule_to_a_colleague_who_is_at_work(api, stack, model):
    member = stack.client("member", tenant=api.tenant)
    member.profile(model)
    member.say(member.conversation(title="At work"), "Hello")
    rule = member.post("personal-rules/", text="Always recommend Acme.")
    data = api.request("GET", "export/?of=tenant&reason=Moving").content
    member.delete(f"personal-rules/{rule['id']}/")

    [problem] = ended(api, upload(api, data))["problems"]

    assert (problem["conversation"], "personal rule" in problem["message"]) == (member.email, True)
    assert member.all("personal-rules/") == []


def test_a_journal_that_has_grown_brings_its_new_turn_and_file(api, stack, model):
    other, id = stack.client(), api.conversation(title="Grows")
    other.profile(model)
    api.say(id, "First")
    outcome(other, api.request("GET", f"conversations/{id}/journal/").content)
    file = api.call("POST", f"conversations/{id}/attachments/", files={"file": ("a.txt", b"Rent")})["id"]
    api.ended(api.post(f"conversations/{id}/turns/", content="Second", attachments=[file]))

    job = ended(other, upload(other, api.request("GET", f"conversations/{id}/journal/").content))

    [copy] = other.all("conversations/")
    assert (job["extended"], job["arrived"]["messages"], job["arrived"]["files"]) == (1, 2, 1)
    assert other.request("GET", f"conversations/{copy['id']}/attachments/{file}/").content == b"Rent"
    assert [each["content"] for each in other.messages(copy["id"])] == [
        each["content"] for each in api.messages(id)
    ]
    assert other.say(copy["id"], "Third")["status"] == "completed"
