"""What is damaged or unknown in an export is named, and the rest arrives."""

import io
import zipfile

import pytest

from archive.imports.unpacking import UNPACKABLE
from tests.archive.imports.exports import encoded, gpt_line, gpt_message, long_chat
from tests.archive.imports.running import counts, imported, omitted, said

pytestmark = pytest.mark.one_process


def two_exports(method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as bundle:
        bundle.writestr("é.json", encoded([long_chat("a", 1)]), method)
        bundle.writestr("b.json", encoded([long_chat("b", 1)]))
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [two_exports(zipfile.ZIP_BZIP2), two_exports().replace("é.json".encode(), b"\xff\xff.json", 1)],
    ids=["bzip2", "name"],
)
def test_a_member_that_cannot_be_unpacked_is_named(member, data):
    account = imported(member, data)

    assert counts(account) == (1, 0, 1)
    assert account["problems"] == [{"conversation": "é.json", "message": UNPACKABLE}]


def test_a_zip_whose_list_of_names_is_damaged_is_refused(member):
    file = io.BytesIO(two_exports().replace("é.json".encode(), b"\xff\xff.json"))

    answer = member.api.post("/api/v1/imports/", {"file": file}, format="multipart")

    assert (answer.status_code, b"import_unreadable" in answer.content) == (400, True)


def test_text_in_any_of_claudes_blocks_arrives(member):
    block = {"type": "thinking", "thinking": "Hm", "text": "Yes."}
    messages = [{"sender": "human", "text": "Rain?"}, {"sender": "assistant", "content": [block]}]

    imported(member, [{"uuid": "c", "chat_messages": messages}])

    assert said(member) == ["Rain?", "Yes."]


@pytest.mark.parametrize("kind", ["thoughts", "reasoning_recap"])
def test_text_beside_chatgpts_thoughts_is_named(member, kind):
    message = gpt_message("assistant", content={"content_type": kind, "parts": ["Yes."]})

    account = imported(member, [gpt_line("Rain?", message)])

    assert omitted(account) == {"hidden": ["Text beside ChatGPT's instructions or thoughts"]}


def test_open_webuis_other_roles_and_unknown_output_are_named(member):
    output = [{"type": "web_search_call"}, {"type": "message", "content": "Yes."}]
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Rain?"},
        {"role": "assistant", "output": output},
    ]

    account = imported(member, [{"id": "o", "chat": {"messages": messages}}])

    assert said(member) == ["Rain?", "Yes."]
    assert omitted(account) == {
        "hidden": ["A hidden message in the role system"],
        "part": ["A part of the type web_search_call"],
    }
