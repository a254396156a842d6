"""An admin who imports, searches, holds, erases and invites, and notes all that the server acknowledged."""

import hashlib
import io
import json
from typing import NamedTuple

from archive.cases.verification import verify
from bench.faults.client import (
    PROTOCOLS,
    Client,
    ask_gateway,
    document,
    get,
    new_word,
    post,
    send,
    until,
    upload,
    wait_for_turn,
    wait_while,
)
from bench.faults.provider import FILLER

IMPORTED_CHATS, IMPORTED_MESSAGES = 3, 4
PROFILE = "team"


class Work(NamedTuple):
    """What one member made. Each text and file has the `word`."""

    member: str
    word: str
    conversation: str
    project: str
    file: str
    sha256: str


class Admin(Client):
    OPERATIONS = {"import": 2, "case": 1, "hold": 1, "erasure": 1, "invite": 2}

    def __init__(self, api, seed, model, new_member):
        super().__init__(api, seed)
        self._new_member = new_member
        self._profile = api.profile(model, name=PROFILE, model=PROFILE, shared=True)["id"]
        self.imported, self.cases, self.held, self.erased, self.invited = {}, {}, [], [], []

    def _import(self):
        """Uploads an export, and again if its import fails. No message may then be there twice."""
        word = new_word()
        chats = [
            [f"Imported {word} {chat} {at}. {FILLER * 3}".strip() for at in range(IMPORTED_MESSAGES)]
            for chat in range(IMPORTED_CHATS)
        ]
        export = json.dumps([_as_claude_exports(texts) for texts in chats])

        def completes():
            started = upload(self.api, "imports/", "conversations.json", export)
            return wait_while(self.api, f"imports/{started['id']}/", {"running"})["status"] == "completed"

        until("an import to complete", completes)
        self.imported[word] = [text for texts in chats for text in texts]

    def _case(self):
        """Searches the whole tenant for the last import's word, and downloads what is found."""
        if not self.imported:
            self.perform("import")
        word = list(self.imported)[-1]

        def is_ready():
            case = post(self.api, "cases/", name="Faults", reason="A trial", query=word)
            return wait_while(self.api, f"cases/{case['id']}/", {"searching"})["status"] == "ready" and case

        case = until("a case to be ready", is_ready)["id"]
        self.cases[case] = word
        export = send(self.api, "GET", f"cases/{case}/export/").content
        self.problems += [
            f"the export of case {case}: {each}" for each in verify(io.BytesIO(export)).problems
        ]

    def _hold(self):
        """Holds a member, and then tries every way to lose their work. The checks say whether one did."""
        api, work = self._member_at_work()
        post(self.api, "holds/", reason="A trial", member=work.member)
        ask_gateway(api, self.chance.choice(list(PROTOCOLS)), PROFILE, f"Asked {work.word}.")
        chat, project = f"conversations/{work.conversation}/", f"projects/{work.project}/"
        send(api, "PATCH", chat, json={"title": "Renamed"})
        send(api, "DELETE", f"{project}files/{work.file}/", final={404})
        send(api, "DELETE", project, final={409})
        send(api, "DELETE", chat, final={409})
        send(self.api, "POST", f"members/{work.member}/erase/", json={"reason": "A trial"}, final={409})
        self.held.append(work)

    def _erasure(self):
        """Erases a member who has work of their own, and who wrote in one of the admin's conversations."""
        api, work = self._member_at_work()
        shared = post(self.api, "conversations/", title="Together", profile=self._profile)["id"]
        self._say(self.api, shared, kept := f"Kept {new_word()}.")
        post(self.api, f"conversations/{shared}/shares/", member=work.member, access="write")
        self._say(api, shared, f"A guest says {work.word}.")
        send(api, "POST", f"conversations/{work.conversation}/archive/", final={409})
        post(self.api, path := f"members/{work.member}/erase/", reason="A trial")
        until(f"{path} to be done", lambda: get(self.api, path)["erasure"]["status"] == "done")
        self.erased.append((work, kept))

    def _invite(self):
        if post(self.api, "invitations/", email=(address := f"{new_word()}@example.com"))["mailed"]:
            self.invited.append(address)

    def _member_at_work(self):
        api, word = self._new_member(), new_word()
        member, content = send(api, "GET", "me/").json()["id"], document(word)
        project = post(api, "projects/", name=f"Project {word}")["id"]
        file = upload(api, f"projects/{project}/files/?wait=false", "notes.txt", content)["id"]
        wait_while(api, f"projects/{project}/files/{file}/", {"reading"})
        chat = post(api, "conversations/", title=f"Title {word}", profile=self._profile, project=project)
        self._say(api, chat["id"], f"Said {word}.")
        return api, Work(member, word, chat["id"], project, file, hashlib.sha256(content).hexdigest())

    def _say(self, api, conversation, content):
        sent = {"json": {"content": content}, "headers": {"Idempotency-Key": new_word()}}
        wait_for_turn(api, send(api, "POST", f"conversations/{conversation}/turns/", **sent).json())


def _as_claude_exports(texts):
    messages = [
        {"uuid": new_word(), "sender": ("human", "assistant")[at % 2], "text": text}
        for at, text in enumerate(texts)
    ]
    messages[0]["attachments"] = [
        {"file_name": "old.txt", "extracted_content": document(new_word()).decode()}
    ]
    return {"uuid": new_word(), "name": "Imported", "chat_messages": messages}
