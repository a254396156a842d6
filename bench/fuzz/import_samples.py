"""Valid exports: the import tests' own, with more of what each product writes, and those of release 0.1.0."""

import json
import zipfile

import zstandard

from tests.archive.imports import exports
from tests.support.stack import ROOT

SAID = ("Will it rain?", "Perhaps.")
"""A question and an answer in each product's sample."""


def _chatgpt():
    cite, widget = (
        "\ue200cite\ue202turn0search1\ue201",
        '\ue200products\ue202{"options": [{"label": "A"}]}\ue201',
    )
    metadata = {
        "content_references": [{"matched_text": cite, "title": "Met", "url": "https://example.com"}],
        "attachments": [{"id": "file-1", "name": "a.pdf"}],
    }
    text = f':::writing{{subject="Bins"}}\n{cite}{widget}[a](sandbox:/a.csv)\n:::'
    canvas = '{"name": "Hi", "type": "code/python", "content": "print(1)"}'
    chat = exports.chatgpt()
    chat["mapping"] |= {
        "more": {"parent": "first", "message": exports.gpt_message("assistant", text, metadata=metadata)},
        "canvas": {
            "parent": "more",
            "message": exports.gpt_message("assistant", canvas, recipient="canmore.a"),
        },
    }
    return chat


def _claude():
    blocks = [
        {"type": "tool_use", "name": "artifacts", "input": {"id": "a", "title": "Sum", "content": "x = 1"}},
        {"type": "tool_use", "name": "artifacts", "input": {"id": "a", "old_str": "1", "new_str": "2"}},
        {
            "type": "text",
            "text": '<antArtifact title="B">y</antArtifact>',
            "citations": [{"url": "https://a.test"}],
        },
    ]
    files = {
        "attachments": [{"file_name": "a.txt", "extracted_content": "Rent"}],
        "files": [{"file_name": "b"}],
    }
    chat = exports.claude()
    # A message's `text` only repeats its blocks, and gives way to them.
    for message in chat["chat_messages"][::2]:
        message["content"] = [{"type": "text", "text": message.pop("text")}]
    chat["chat_messages"] += [{"sender": "human", **files}, {"sender": "assistant", "content": blocks}]
    return chat


def _deepseek():
    search = {"type": "SEARCH", "results": [{"cite_index": 1, "url": "https://example.com"}]}
    fragments = [
        [{"type": "REQUEST", "content": SAID[0]}, {"type": "FILE", "files": [{"file_name": "a.txt"}]}],
        [{"type": "THINK", "content": "Look."}, search, {"type": "RESPONSE", "content": "Yes [citation:1]"}],
        [{"type": "RESPONSE", "content": SAID[1]}],
    ]
    mapping = {
        str(at): {
            "parent": "0" if at else None,
            "message": {"inserted_at": "2024-01-02T03:04:05+08:00", "fragments": each},
        }
        for at, each in enumerate(fragments)
    }
    return {"id": "d1", "title": "Rain", "mapping": mapping}


PRODUCTS = {
    "chatgpt": _chatgpt(),
    "claude": _claude(),
    "deepseek": _deepseek(),
    "librechat": exports.librechat(),
    "open-webui": exports.open_webui(),
}

with zipfile.ZipFile(ROOT / "tests/released/0.1.0/export.zip") as _export:
    _manifest, _journal, _archive = map(_export.read, _export.namelist())

ARCHIVE = json.loads(zstandard.ZstdDecompressor().stream_reader(_archive).read())
ARCHIVE["messages"][-1]["sources"] = [
    {"number": 1, "seq": 1, "start": 0, "end": 4},
    {"number": 2, "url": "https://example.com", "name": "Tides"},
]
JOURNAL = [
    {name: value for name, value in record.items() if name != "crc"}
    for record in map(json.loads, _journal.splitlines()[1:-1])
]

_ID, _WHEN = ARCHIVE["conversation"]["id"], "2024-01-02T03:04:05Z"
_OWNER = json.loads(_manifest)["conversations"][0]["owner"]
_FILE = f"projects/{_ID}/{_ID}.txt"
ARCHIVE_NAME, REPORTS_NAME = f"conversations/{_ID}.json", f"sessions/{_ID}.ndjson"
PROJECT_FILES = {_FILE: b"Rent"}
REPORT = {"summary": "Done", "author": _OWNER, "client": "cli", "status": "active", "created_at": _WHEN}
MANIFEST = json.loads(_manifest) | {
    "conversations": [{"id": _ID, "title": "Old", "owner": _OWNER}],
    "personal_rules": [{"owner": _OWNER, "text": "Use metres."}],
    "ratings": [
        {"conversation": _ID, "principal": _OWNER, "message_id": ARCHIVE["messages"][-1]["id"], "value": "up"}
    ],
    "sessions": [
        {
            "creator": _OWNER,
            "key": "job-1",
            "status": "active",
            "progress": {"done": 1},
            "created_at": _WHEN,
            "reports_file": REPORTS_NAME,
        }
    ],
}
MANIFEST["projects"][0] |= {"files": [{"name": "a.txt", "text_file": _FILE}], "tool_servers": [_ID]}
