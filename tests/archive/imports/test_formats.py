"""What each product's export holds arrives, or is named in the account."""

import base64
import json

import pytest

from tests.archive.imports.exports import encoded, gpt_line, gpt_message, picture_part, zipped
from tests.archive.imports.running import counts, imported, omitted, only_chat, path_of, said
from tests.support.files import png

pytestmark = pytest.mark.one_process


def marker(*fields):
    return "\ue200" + "\ue202".join(fields) + "\ue201"


def test_chatgpts_markers_keep_their_names_links_and_sources(member):
    cited = marker("cite", "turn0search4")
    shown = {
        "In " + marker("entity", '["city","Porto","Portugal"]') + ".": "In Porto.",
        marker("product_entity", '["turn0product1","Kettle 2"]'): "Kettle 2",
        marker(
            "url", "Rail [Office]", "https://example.com/a_(b)"
        ): r"[Rail \[Office\]](<https://example.com/a_(b)>)",
        marker("url", "Timetable", "turn0search2"): "Timetable",
        marker(
            "products", '{"selections":[["turn0product1","Lamp"],["turn0product2","Desk"]]}'
        ): "Lamp, Desk",
        marker("navlist", "More news", "turn0news1,turn0news2"): "More news",
        f"Wet. {cited}": "Wet. ([Met](https://example.com/met))",
        "Mild【7†source】.": "Mild([Seoul](https://example.com/seoul)).",
        "Dry. " + marker("cite", "turn0search1"): "Dry.",
        "Sun" + marker("forecast", "turn0forecast0"): "Sun",
        ':::writing{variant="email" id="1" subject="Bins"}\nDear all\n:::': "**Bins**\n\nDear all\n",
    }
    references = [{"matched_text": cited, "alt": "([Met](https://example.com/met))"}]
    references.append({"matched_text": "【7†source】", "title": "Seoul", "url": "https://example.com/seoul"})
    answer = gpt_message("assistant", "\n".join(shown), metadata={"content_references": references})

    account = imported(member, [gpt_line("Where?", answer)])

    assert said(member)[1] == "\n".join(shown.values())
    assert omitted(account) == {"part": ["A citation without its source", "A widget of the type forecast"]}


@pytest.mark.parametrize("as_typed", [False, True])
def test_custom_instructions_become_the_system_prompt(member, as_typed):
    typed = {"about_user_message": "No sesame.", "about_model_message": "Use metres."}
    content = {"user_profile": "Frame ```No sesame.```", "user_instructions": "Frame ```Use metres.```"}
    context = {
        "author": {"role": "user"},
        "content": {"content_type": "user_editable_context", **content},
        "metadata": {"user_context_message_data": typed if as_typed else None},
    }
    imported(member, [gpt_line(context, gpt_message("user", "Dinner?"))])

    prompt = only_chat(member).system_prompt
    assert ("No sesame." in prompt, "Use metres." in prompt, "Frame" in prompt) == (True, True, not as_typed)
    assert said(member) == ["Dinner?"]


def test_a_canvas_is_shown_and_its_patterns_are_not_run(member):
    def call(name, /, **given):
        return gpt_message("assistant", json.dumps(given), recipient=f"canmore.{name}_textdoc")

    done = gpt_message("tool", "Done")
    made = call("create", name="Hi", type="code/python", content="print(1)")
    rewritten = call("update", updates=[{"pattern": ".*", "replacement": "print(2)"}])
    changed = call("update", updates=[{"pattern": "(2+)+$", "replacement": "three"}])
    imported(member, [gpt_line("Write", made, done, rewritten, done, changed, done)])

    assert said(member)[1::2] == [
        "**Hi**\n\n```python\nprint(1)\n```",
        "**The canvas, rewritten**\n\n```\nprint(2)\n```",
        "**A change to the canvas**\n\n```\nthree\n```",
    ]


def test_the_files_of_a_chatgpt_zip_are_attached_or_named(member, settings):
    settings.XSESSION_MAX_ATTACHMENT_BYTES = 5000
    notes = "file-" + "N" * 22
    names = {
        "file_roof": "roof.png",
        notes: "chats.json",
        "file-B": "a.bin",
        "file-L": "big.txt",
        "file-G": "gone.pdf",
    }
    attached = {"attachments": [{"id": id, "name": name} for id, name in names.items()]}
    question = gpt_message("user", picture_part("file_roof"), "Look", metadata=attached)
    answer = gpt_message("assistant", "[Sheet](sandbox:/mnt/data/My%20sheet.xlsx)")
    chat = gpt_line(question, gpt_message("tool", picture_part("file_drawn")), answer)
    inner = {
        "file_roof.dat": png(),
        "file_roofer.dat": b"another file",
        "user-1\\file_drawn-0a1b.webp": png(),
        f"{notes}-chats.json": encoded([gpt_line("Not a chat of mine", id="other")]),
        "file-B-a.bin": b"\0\1\2\0" * 50,
        "file-L-big.txt": b"a" * 5001,
    }
    beside = {
        "chat.html": b"<html>",
        "user.json": b'{"id": "me"}',
        "ads.json": b"[]",
        "Files.zip": zipped(inner),
    }

    account = imported(member, zipped({"conversations-000.json": encoded([chat]), **beside}))

    asked, _, _, drawn, _ = path_of(member)
    kinds = [(file["name"], file["kind"]) for file in asked.attachments + drawn.attachments]
    assert kinds == [
        ("roof.png", "image"),
        ("chats.json", "document"),
        ("a.bin", "document"),
        ("0a1b.webp", "image"),
    ]
    assert "[gone.pdf was attached, and was not imported]" in asked.content
    url = f"/api/v1/conversations/{asked.conversation_id}/attachments/"
    assert b"".join(member.api.get(f"{url}{asked.attachments[2]['id']}/")) == inner["file-B-a.bin"]
    assert (account["arrived"]["pictures"], account["arrived"]["files"]) == (2, 2)
    lacking = omitted(account)
    assert lacking.pop("text_unread")[0].startswith("a.bin cannot be read.")
    assert lacking == {
        "file_missing": ["gone.pdf", "My sheet.xlsx"],
        "file_too_large": ["big.txt"],
        "file_unused": ["user.json", "Files.zip/file_roofer.dat"],
    }


def claude_chat(*messages):
    listed = [
        {"uuid": str(at), "parent_message_uuid": str(parent), "sender": sender, "content": blocks}
        for at, (parent, sender, blocks) in enumerate(messages)
    ]
    return {"uuid": "c", "name": "Script", "chat_messages": listed}


def words(text):
    return {"type": "text", "text": text}


def used(name, failed=False, **given):
    result = {"type": "tool_result", "name": name, "content": [words("OK")], "is_error": failed}
    return [{"type": "tool_use", "name": name, "input": given}, result]


def test_claudes_artifacts_are_shown_as_each_answer_left_them(member):
    def update(old, new, failed=False):
        return used("artifacts", failed, id="a", command="update", old_str=old, new_str=new)

    made = used("artifacts", id="a", command="create", language="python", title="Sum", content="x = 1\ny = 2")
    file = used("create_file", path="/out/plan.md", file_text="Use ``` fences")
    file += used("str_replace", path="/out/plan.md", old_str="Use", new_str="Avoid")
    file += used("present_files", filepaths=["/out/plan.md", "/out/deck.pptx"])
    chat = claude_chat(
        ("", "human", "Write"),
        (0, "assistant", [words("Here."), *made, words("Run it.")]),
        (1, "human", [words("Change")]),
        (2, "assistant", update("1", "9")),
        (
            2,
            "assistant",
            [*update("y", "z"), *update("2", "3"), *update("q", "r"), *update("x", "w", failed=True)],
        ),
        (4, "human", [words("Plan"), {"type": "hologram"}]),
        (5, "assistant", file),
    )
    account = imported(member, [chat])

    assert said(member)[0] == "Write"
    assert [text for text in said(member) if "```" in text] == [
        "Here.\n\n**Sum**\n\n```python\nx = 1\ny = 2\n```\n\nRun it.",
        "**Sum**\n\n```python\nx = 1\nz = 3\n```\n\n**A change to Sum**\n\n```diff\n-q\n+r\n```",
        "**plan.md**\n\n````md\nAvoid ``` fences\n````",
    ]
    assert [call["name"] for each in path_of(member) for call in each.tool_calls] == [
        "artifacts",
        "present_files",
    ]
    assert omitted(account) == {"file_missing": ["deck.pptx"], "part": ["A part of the type hologram"]}


def test_a_claude_message_that_holds_only_a_file_is_kept_and_projects_arrive(member):
    files = [
        {
            "attachments": [{"file_name": "a.txt", "extracted_content": "Rent"}],
            "files": [{"file_name": "a.txt"}],
        },
        {"attachments": [{"file_name": "scan.pdf", "extracted_content": ""}]},
        {"files": [{"file_name": ""}]},
    ]
    chat = {"uuid": "c", "chat_messages": [{"sender": "human", "text": ""} | each for each in files]}
    docs = [{"filename": "notes.md", "content": text} for text in ("One", "Two")]
    project = {"uuid": "p", "name": "Flat", "prompt_template": "Be brief.", "docs": docs}
    memories = encoded([{"conversations_memory": "Likes tea."}])
    data = zipped(
        {
            "conversations.json": encoded([chat]),
            "projects/p.json": encoded(project),
            "memories.json": memories,
        }
    )

    account = imported(member, data)

    assert [len(message.attachments) for message in path_of(member)] == [1, 0, 0]
    assert omitted(account) == {"file_missing": ["scan.pdf", "A file"], "file_unused": ["memories.json"]}
    assert not any(imported(member, data)["arrived"].values())
    [here] = member.api.get("/api/v1/projects/").json()["results"]
    listed = member.api.get(f"/api/v1/projects/{here['id']}/files/").json()["results"]
    assert (here["system_prompt"], {file["name"] for file in listed}) == (
        "Be brief.",
        {"notes.md", "(2) notes.md"},
    )


def test_documents_whose_names_differ_only_in_how_an_accent_is_saved_both_arrive(member):
    docs = [{"filename": name, "content": name} for name in ("caf\u00e9.md", "cafe\u0301.md")]
    imported(member, [{"uuid": "p", "name": "Menus", "docs": docs}])
    [here] = member.api.get("/api/v1/projects/").json()["results"]
    assert here["files_ready"] == 2


def test_a_picture_inside_an_open_webui_message_is_attached(member):
    picture = {"type": "image", "url": "data:image/png;base64," + base64.b64encode(png()).decode()}
    imported(
        member, [{"id": "o", "chat": {"messages": [{"role": "user", "content": "See", "files": [picture]}]}}]
    )
    assert [(file["name"], file["kind"]) for file in path_of(member)[0].attachments] == [
        ("image.png", "image")
    ]


def test_deepseek_is_read(member):
    def node(parent, **fragments):
        listed = [{"type": kind, "content": content} for kind, content in fragments.items()]
        return {"parent": parent, "message": {"model": "deepseek-chat", "fragments": listed}}

    mapping = {"0": node("root", REQUEST="High tide?"), "1": node("0", THINK="Look.", RESPONSE="Noon.")}
    assert counts(imported(member, [{"id": "d", "mapping": mapping}])) == (1, 0, 0)
    assert [(each.reasoning, each.content) for each in path_of(member)] == [
        ("", "High tide?"),
        ("Look.", "Noon."),
    ]


@pytest.mark.parametrize(
    "other",
    [
        {"title": "A", "mapping": {"0": {"message": {"speaker": "me", "words": "Hi"}}}},
        {"name": "A", "chat_messages": [{"from": "me", "body": "Hi"}]},
        {"conversationId": "1", "messages": [{"author": "me", "text": "Hi"}]},
        {"chat": {"turns": ["Hi"]}},
        {"chat": {"messages": [{"role": "assistant", "content": "", "content_list": [{"content": "Hi"}]}]}},
        {"header": "Gemini Apps", "title": "Prompted Hi"},
    ],
)
def test_another_products_export_is_refused_as_that(member, other):
    account = imported(member, zipped({"conversations.json": encoded([other])}))
    [problem] = account["problems"]
    assert (account["status"], "format is not supported" in problem["message"]) == ("failed", True)
