"""What every client of the workload does: take its operations in turn, and ask again until it is answered."""

import contextlib
import json
import random
import threading
import time
import uuid
from collections import Counter

import requests

from bench.faults.provider import FILLER
from tests.support.client import LIVE

PATIENCE = 90
PAUSE = 0.25
PROTOCOLS = {"chat": "chat/completions", "responses": "responses", "anthropic": "messages"}
"""Each with its route under /v1."""
restarting = threading.Event()
"""Set from when a process is killed until the next one is ready."""


class Unanswered(Exception):
    pass


def get(api, path):
    response = api.request("GET", path)
    if not response.ok:
        raise Unanswered(path)
    return response.json()


def post_once(api, path, **options):
    """Returns the answer, or None if there was no success."""
    with contextlib.suppress(requests.RequestException):
        response = api.request("POST", path, **options)
        return response.json() if response.ok else None


def until(what, attempt):
    """Returns the first true result of `attempt()`.

    It counts attempts, not time, and none while a process restarts, so a slow machine is no violation.
    """
    deadline, left, last = time.monotonic() + 10 * PATIENCE, PATIENCE / PAUSE, ""
    while left > 0 and time.monotonic() < deadline:
        try:
            if result := attempt():
                return result
        except (requests.RequestException, Unanswered, json.JSONDecodeError) as error:
            last = f", last: {error}"
        left -= not restarting.is_set()
        time.sleep(PAUSE)
    raise TimeoutError(f"gave up waiting for {what}{last}")


def send(api, method, path, *, final=(), **options):
    """Repeats a request until it succeeds or gets one of the `final` statuses. Returns the response."""

    def attempt():
        response = api.request(method, path, **options)
        if not (response.ok or response.status_code in final):
            raise Unanswered(f"{response.status_code} {response.text[:200]}")
        return [response]

    return until(f"{method} {path}", attempt)[0]


def post(api, path, **body):
    return send(api, "POST", path, json=body).json()


def upload(api, path, name, content):
    return send(api, "POST", path, files={"file": (name, content)}).json()


def wait_while(api, path, statuses):
    """Returns the object at `path` once its status is none of these."""
    return until(f"{path} to end", lambda: (now := get(api, path))["status"] not in statuses and now)


def wait_for_turn(api, turn):
    return wait_while(api, f"turns/{turn['id']}/", LIVE)


def new_word():
    """Makes a word that nothing else in the run has."""
    return f"w{uuid.uuid4().hex}"


def document(word):
    return f"The notes on {word}.\n\n{FILLER * 5}".encode()


def ask_gateway(api, protocol, model, text, *, session=None):
    messages = [{"role": "user", "content": text}]
    body = {"input": messages} if protocol == "responses" else {"messages": messages, "max_tokens": 500}
    headers = {"X-Session-Id": session, "Idempotency-Key": session} if session else {}
    send(api, "POST", f"{api.url}/v1/{PROTOCOLS[protocol]}", json=body | {"model": model}, headers=headers)


class Client(threading.Thread):
    OPERATIONS = {}
    """How often each comes in a round. An operation is the method of its name, with a leading underscore."""

    def __init__(self, api, seed):
        super().__init__(daemon=True)
        self.api, self.chance = api, random.Random(seed)
        self.done, self.performed, self.problems, self.ending = Counter(), 0, [], False

    def run(self):
        operations, order = list(Counter(self.OPERATIONS).elements()), []
        while not self.ending:
            order = order or self.chance.sample(operations, len(operations))
            self.perform(order.pop())

    def perform(self, operation):
        try:
            getattr(self, f"_{operation}")()
            self.done[operation] += 1
        except Exception as error:  # A client that ended silently would leave nothing to check.
            self.problems.append(f"{operation}: {error!r}")
        self.performed += 1
