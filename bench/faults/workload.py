"""Clients that behave as the API's docs ask, and note all that the server acknowledged."""

import contextlib
import itertools
import json
import random
import threading
import time
import uuid
from collections import Counter

import requests
from websockets.exceptions import WebSocketException

from tests.support.client import LIVE
from tests.support.model import Say

PATIENCE = 90
FILLER = "There is more to say about this, and little of it will matter later. "
OPERATIONS = {"turn": 8, "tool": 6, "compact": 2, "fork": 1, "archive": 2, "cancel": 1}
MOST_CONVERSATIONS = 3


class Provider:
    """The scripted model's replies. Each tool call has a token of its own, so a repeat shows."""

    def __init__(self):
        self.trouble = None
        self._tokens = itertools.count()

    def __call__(self, body):
        if self.trouble:
            return Say("It began well and then", pace=0.02, **self.trouble)
        last = body["messages"][-1]
        if last["role"] == "user" and last["content"].endswith("tool"):
            return Say("Calling.", calls=[("tick", {"token": next(self._tokens)}) for _ in range(2)])
        return Say(f"Answer {uuid.uuid4().hex[:6]}. {FILLER * 6}", pace=0.01)


class Watcher(threading.Thread):
    """Assembles one conversation from its socket, resuming after every drop."""

    def __init__(self, api, conversation):
        super().__init__(daemon=True)
        self.api, self.conversation = api, conversation
        self.messages, self.seq, self.wrong, self.closed = {}, None, [], False
        self.start()

    def run(self):
        while not self.closed:
            try:
                if self.seq is None:
                    self._reload()
                with self.api.socket(self.conversation, self.seq) as socket:
                    socket.seq = self.seq
                    self._follow(socket)
            except (OSError, WebSocketException, Unanswered):
                time.sleep(0.3)
            except AssertionError as broken:
                self.wrong.append(f"a frame broke the contract: {broken}")
                self.seq = None

    def _reload(self):
        seq = _get(self.api, f"conversations/{self.conversation}/")["event_seq"]
        page, messages = {"next": f"conversations/{self.conversation}/messages/?page_size=500"}, {}
        while page["next"]:
            page = _get(self.api, page["next"])
            messages |= {message["id"]: message["content"] for message in page["results"]}
        self.messages, self.seq = messages, seq

    def _follow(self, socket):
        while not self.closed and self.seq is not None:
            with contextlib.suppress(TimeoutError):
                frame = socket.receive(timeout=1)
                socket.frames.clear()
                if frame["type"] == "message.created":
                    message = frame["data"]
                    streamed = socket.texts.pop((message["id"], "content"), message["content"])
                    # Of an answer that a crash cut, the client may have seen more than was saved.
                    if not streamed.startswith(message["content"]) or (
                        streamed != message["content"] and not message["partial"]
                    ):
                        self.wrong.append(f"the deltas of {message['id']} differ from its text")
                    self.messages[message["id"]] = message["content"]
                self.seq = None if frame["type"] == "reset" else socket.seq


class Unanswered(Exception):
    pass


def _get(api, path):
    response = api.request("GET", path)
    if not response.ok:
        raise Unanswered(path)
    return response.json()


class User(threading.Thread):
    def __init__(self, api, server, seed):
        super().__init__(daemon=True)
        self.api, self.chance = api, random.Random(seed)
        self.acknowledged, self.watchers, self.done = {}, {}, Counter()
        self.problems, self.ending = [], False
        self._adopt(api.conversation(title="Faults", tool_servers=[server]), [])

    def _adopt(self, conversation, texts):
        self.acknowledged[conversation] = list(texts)
        self.watchers[conversation] = Watcher(self.api, conversation)

    def run(self):
        while not self.ending:
            [operation] = self.chance.choices(list(OPERATIONS), list(OPERATIONS.values()))
            conversation = self.chance.choice(list(self.acknowledged)[-MOST_CONVERSATIONS:])
            try:
                self.restore(conversation)
                getattr(self, f"_{operation}")(conversation)
                self.done[operation] += 1
            except TimeoutError as stuck:
                self.problems.append(f"{operation} in {conversation}: {stuck}")

    def _until(self, what, attempt):
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            with contextlib.suppress(requests.RequestException, Unanswered, json.JSONDecodeError):
                if result := attempt():
                    return result
            time.sleep(0.25)
        raise TimeoutError(f"waited {PATIENCE} s for {what}")

    def _try(self, path, **options):
        """The answer, or None if there was no success."""
        with contextlib.suppress(requests.RequestException):
            response = self.api.request("POST", path, **options)
            return response.json() if response.ok else None

    def _turn(self, conversation, kind="turn"):
        key = uuid.uuid4().hex
        sent = {
            "json": {"content": f"Message {key}? {FILLER * 4}{kind}"},
            "headers": {"Idempotency-Key": key},
        }
        turn = self._until(
            "a turn to be taken",
            lambda: self.restore(conversation) and self._try(f"conversations/{conversation}/turns/", **sent),
        )
        self.acknowledged[conversation].append(sent["json"]["content"])
        if kind == "stop":
            time.sleep(self.chance.random())
            self._try(f"turns/{turn['id']}/stop/")
        ended = self._until(
            "a turn to end",
            lambda: (now := _get(self.api, f"turns/{turn['id']}/"))["status"] not in LIVE and now,
        )
        self.done[ended["status"]] += 1

    def _tool(self, conversation):
        self._turn(conversation, "tool")

    def _cancel(self, conversation):
        self._turn(conversation, "stop")

    def _compact(self, conversation):
        self._try(f"conversations/{conversation}/compact/")

    def _fork(self, conversation):
        if fork := self._try(f"conversations/{conversation}/fork/"):
            self._adopt(fork["id"], self.acknowledged[conversation])

    def _archive(self, conversation):
        self._try(f"conversations/{conversation}/archive/")

    def restore(self, conversation):
        def active():
            status = _get(self.api, f"conversations/{conversation}/")["status"]
            if status == "archived":
                for archive in _get(self.api, f"archives/?conversation={conversation}")["results"]:
                    self.done["restore"] += bool(self._try(f"archives/{archive['id']}/restore/"))
            return status == "active"

        return self._until("the conversation to be live", active)
