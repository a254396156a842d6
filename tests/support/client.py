"""A program on the REST and websocket API."""

import json
from collections import defaultdict
from urllib.parse import quote

import requests
from websockets.sync.client import connect

from tests.support.waiting import wait_until

LIVE = {"queued", "running", "awaiting_approval"}


class Client:
    def __init__(self, url, token, *, email="", tenant=""):
        self.url, self.token, self.email, self.tenant = url, token, email, tenant

    def request(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}", **options.pop("headers", {})}
        url = path if path.startswith("http") else f"{self.url}/api/v1/{path}"
        return requests.request(method, url, headers=headers, timeout=60, **options)

    def call(self, method, path, body=None, **options):
        """The decoded answer, which must be a success."""
        response = self.request(method, path, json=body, **options)
        assert response.ok, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def get(self, path, **params):
        return self.call("GET", path, params=params)

    def post(self, path, **body):
        return self.call("POST", path, body)

    def patch(self, path, **body):
        return self.call("PATCH", path, body)

    def delete(self, path):
        return self.call("DELETE", path)

    def all(self, path, **params):
        page = self.get(path, **params)
        results = page["results"]
        while page["next"]:
            page = self.get(page["next"])
            results += page["results"]
        return results

    def signed_in(self, password):
        """A `requests` session that went through the sign-in form."""
        session, url = requests.Session(), f"{self.url}/accounts/login/"
        session.get(url, timeout=60)
        form = {
            "login": self.email,
            "password": password,
            "csrfmiddlewaretoken": session.cookies["csrftoken"],
        }
        session.post(url, data=form, timeout=60).raise_for_status()
        return session

    def profile(self, scripted, /, **fields):
        return self.post(
            "profiles/", **{"name": "Scripted", "base_url": scripted.url, "model": "scripted", **fields}
        )

    def conversation(self, **fields):
        """Its id."""
        return self.post("conversations/", **fields)["id"]

    def start(self, conversation, content):
        return self.post(f"conversations/{conversation}/turns/", content=content)

    def ended(self, turn):
        def final():
            now = self.get(f"turns/{turn['id']}/")
            return now["status"] not in LIVE and now

        return wait_until(final, "the turn to end")

    def say(self, conversation, content):
        return self.ended(self.start(conversation, content))

    def messages(self, conversation):
        """Oldest first."""
        return self.all(f"conversations/{conversation}/messages/", page_size=500)[::-1]

    def socket(self, conversation, after=None, **options):
        query = "" if after is None else f"?after={after}"
        options.setdefault("additional_headers", {"Authorization": f"Bearer {self.token}"})
        return Socket(
            f"{self.url.replace('http', 'ws', 1)}/ws/v1/conversations/{conversation}/{query}", **options
        )

    def session_socket(self, session_id, query=""):
        url = f"{self.url.replace('http', 'ws', 1)}/ws/v1/sessions/{quote(session_id, safe='')}/{query}"
        return Socket(url, additional_headers={"Authorization": f"Bearer {self.token}"})


class Socket:
    """Checks the contract on every frame: events have no gap, and each delta starts where the last ended."""

    def __init__(self, url, **options):
        self._opening = connect(url, max_size=None, proxy=None, open_timeout=30, close_timeout=1, **options)
        self.connection = self._opening.__enter__()
        self.frames = []
        self.seq = None
        self.positions = {}
        self.texts = defaultdict(str)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.connection.close()

    def send(self, **frame):
        self.connection.send(json.dumps(frame))

    def receive(self, timeout=60):
        frame = json.loads(self.connection.recv(timeout))
        self.frames.append(frame)
        if frame["type"] == "delta":
            key = frame["message"], frame["field"]
            assert frame["offset"] == len(self.texts[key]), frame
            self.texts[key] += frame["text"]
        elif "conversation" in frame:
            # A session's socket numbers each conversation's events apart.
            before = self.positions.get(frame["conversation"])
            assert None in (before, frame.get("seq")) or frame["seq"] == before + 1, frame
            self.positions[frame["conversation"]] = frame.get("seq")
        elif "data" in frame and "seq" in frame:
            assert self.seq is None or frame["seq"] == self.seq + 1, frame
        self.seq = frame.get("seq", self.seq)
        return frame

    def until(self, type):
        while (frame := self.receive())["type"] != type:
            pass
        return frame

    def text(self, field="content"):
        return "".join(text for (_, name), text in self.texts.items() if name == field)

    def until_text(self, wanted):
        while wanted not in self.text():
            self.receive()
