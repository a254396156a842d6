"""The scripted model's replies, and its own record of what it was asked and what it charged."""

import hashlib
import itertools
import json
import uuid
from functools import partial
from typing import NamedTuple

from tests.support.model import SUMMARY, TITLE, Fail, Say, as_json, texts_in

FILLER = "There is more to say about this, and little of it will matter later. "


class Charge(NamedTuple):
    model: str
    purpose: str
    prompt_tokens: int
    completion_tokens: int


class Provider:
    """Answers in any protocol. Each tool call has a token of its own, so a repeat shows."""

    def __init__(self):
        self.trouble = None
        self.requests = []
        """For each, a digest of its body and its `Charge`."""
        self._tokens = itertools.count()

    def attach_to(self, model):
        model.always(self)
        model.always(partial(self._say, SUMMARY, "summary"), purpose="summary")
        model.always(partial(self._say, TITLE, "title"), purpose="title")
        model.always(self._embed, purpose="embedding")

    def __call__(self, body):
        last = (body.get("messages") or body["input"])[-1]
        if last.get("role") == "user" and "".join(texts_in(last)).endswith("tool"):
            calls = [("tick", {"token": next(self._tokens)}) for _ in range(2)]
            return self._say("Calling.", "turn", body, calls=calls)
        return self._say(f"Answer {uuid.uuid4().hex[:6]}. {FILLER * 6}", "turn", body, pace=0.01)

    def _say(self, text, purpose, body, **options):
        usage = self._charge(body, purpose, completion_tokens=20 + len(self.requests) % 100)
        if self.trouble:
            return Say("It began well and then", pace=0.02, usage=usage, **self.trouble)
        return Say(text, usage=usage, **options)

    def _embed(self, body):
        prompt_tokens, _ = self._charge(body, "embedding", completion_tokens=0)
        if self.trouble:
            return Fail(503)
        vectors = ([byte - 128 for byte in hashlib.sha256(text.encode()).digest()] for text in body["input"])
        data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        return as_json({"data": data, "usage": {"prompt_tokens": prompt_tokens}})

    def _charge(self, body, purpose, completion_tokens):
        sent = json.dumps(body).encode()
        charge = Charge(body["model"], purpose, len(sent) // 4, completion_tokens)
        self.requests.append((hashlib.sha256(sent).hexdigest(), charge))
        return charge.prompt_tokens, charge.completion_tokens
