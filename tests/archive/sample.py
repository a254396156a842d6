"""The conversation that these tests move about."""

import io
import json
from uuid import UUID, uuid4

import zstandard
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from archive.format import content
from archive.models import Archive
from archive.moves import rows
from archive.moves.fetching import fetch
from chat.files import blobs
from chat.models import Blob, Conversation, Job, ModelCall, Passage, Summary, ToolRun
from chat.models.locks import lock_conversation
from profiles import storage
from tests.support.searcher import settle

SECRET = "quokkaberry"
AWKWARD = f'{SECRET} "quoted",\n{{"a":1}},\r\n\\u0000 \u2028 İı 中文 🦊 \t'


class Chat:
    """A member's conversation with a row in every section, a pin, a rule and a second version."""

    def __init__(self, person):
        self.person, self.profile = person, person.profile(api_key="sk-never-in-a-file")["id"]
        made = person.create("conversations/", title="Plans", profile=self.profile, system_prompt="Be brief.")
        self.id, self.url = UUID(made["id"]), f"/api/v1/conversations/{made['id']}/"
        upload = {"file": SimpleUploadedFile("notes.txt", SECRET.encode())}
        file = person.api.post(f"{self.url}attachments/", upload, format="multipart").json()["id"]
        first = person.create(
            f"conversations/{self.id}/turns/", content="Never use Docker in this project.", attachments=[file]
        )
        person.create(f"turns/{first['id']}/stop/")
        call = {"id": "c1", "name": "look", "arguments": '{"b": 1.50, "a": 123456789012345678901234567890}'}
        step = self.append("assistant", "", reasoning=AWKWARD, tool_calls=[call])
        result = self.append("tool", f"Found {SECRET}", tool_call_id="c1")
        answer = self.append("assistant", AWKWARD, pinned=True)
        redone = person.create(f"messages/{self.append('user', 'Is it late?')['id']}/edit/", content="Second")
        person.create(f"turns/{redone['id']}/stop/")
        place = {"tenant_id": person.tenant_id, "conversation_id": self.id}
        Summary.objects.create(
            **place,
            status="committed",
            origin="manual",
            from_seq=1,
            through_id=answer["id"],
            through_seq=answer["seq"],
            text=f"## Goal\n{SECRET}",
            facts=[{"value": "42", "text": "room 42", "rank": 1, "carried": True}],
            gates=[{"name": "sections", "passed": True, "detail": ""}],
            committed_at=timezone.now(),
        )
        ToolRun.objects.create(
            **place,
            turn_id=first["id"],
            message_id=step["id"],
            result_message_id=result["id"],
            name="look",
            arguments="{}",
            status="completed",
            result={"content": [{"type": "text", "text": SECRET}], "structuredContent": {"n": 0.1}},
            ended_at=timezone.now(),
        )
        ModelCall.objects.create(
            **place,
            principal=person.principal,
            profile_id=uuid4(),
            model="m",
            purpose="turn",
            prompt_tokens=9,
            completion_tokens=2,
            estimated=False,
        )
        self.original = self.rows()

    def append(self, role, text, **fields):
        return self.person.create(f"conversations/{self.id}/messages/", role=role, content=text, **fields)

    def rows(self):
        """Every column, whether or not the format knows it."""
        found = {s.name: list(rows.of(s, self.id).order_by("id").values()) for s in content.MOVED}
        for attachment in found["attachments"]:
            for pointer in ("original_id", "extracted_id"):
                attachment[pointer] = blobs.read_text(Blob.objects.get(pk=attachment[pointer]), "")
        return found

    def get(self, path=""):
        return self.person.api.get(self.url + path)

    def journal(self):
        return self.get("journal/").getvalue()

    def status(self):
        return lock_conversation(self.id).status

    def found(self):
        settle()
        return len(self.person.api.get("/api/v1/conversations/", {"q": SECRET}).json()["results"])

    def has_a_whole_copy(self):
        if self.rows() == self.original:
            return True
        stored = Archive.objects.get(conversation=self.id, status__in=Archive.CURRENT)
        with fetch(stored) as file:
            held = unpacked(file.read())
        return all(len(held[name]) == len(found) for name, found in self.original.items())

    def is_live(self):
        live = (self.status(), self.found(), self.rows()) == ("active", 1, self.original)
        return live and list(storage.names()) == [Blob.objects.get().file] and not Job.objects.exists()

    def is_stored(self):
        gone = not any(self.rows().values()) and not Passage.objects.filter(source=self.id).exists()
        return gone and self.status() == "archived" and len(list(storage.names())) == 1


def unpacked(data):
    return json.loads(zstandard.ZstdDecompressor().stream_reader(io.BytesIO(data)).read())


def counts():
    return {
        model: model.objects.count()
        for model in (*content.MOVED_MODELS, Conversation, Passage, Job, Archive, Blob)
    }
