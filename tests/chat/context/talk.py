"""One conversation, as a program on the API drives it."""

from tests.chat.core.histories import CHATTER, FORGETFUL
from tests.support.client import Client
from tests.support.waiting import wait_until

WINDOW, LIMIT = 8192, 5888
QUESTION = "and what happened on the walk after that?"


def prose(tokens):
    """Text that is estimated at about this many tokens, and holds no rule and no fact."""
    return (CHATTER * (tokens // 18 + 1))[: tokens * 5]


def told(body):
    return "\n".join(message.get("content") or "" for message in body["messages"])


class InProcess(Client):
    def __init__(self, person):
        self.person = person

    def request(self, method, path, json=None, params=None, **options):
        url = path if path.startswith("http") else f"/api/v1/{path}"
        data = (params or None) if method == "GET" else json
        if path.endswith("/request/"):
            # Here, since pytest reads this module before Django is set up.
            from tests.support.searcher import settle

            settle()
        response = getattr(self.person.api, method.lower())(url, data, **options)
        response.ok = response.status_code < 400
        return response


class Talk:
    def __init__(self, api, conversation):
        self.api, self.id, self.route = api, conversation, f"conversations/{conversation}/"

    @classmethod
    def on(cls, api, model, **fields):
        profile = api.profile(model, **{"context_window": WINDOW, **fields})
        return cls(api, api.conversation(title="A walk", profile=profile["id"]))

    @classmethod
    def in_process(cls, person, **fields):
        api, profile = InProcess(person), person.profile(**{"context_window": WINDOW, **fields})
        return cls(api, api.conversation(title="A walk", profile=profile["id"]))

    def get(self, route="", **params):
        return self.api.get(self.route + route, **params)

    def post(self, route, **body):
        return self.api.post(self.route + route, **body)

    def refusal(self, route, method="POST", **body):
        """The status and the error. A route that starts with a slash is not under the conversation."""
        path = route[1:] if route.startswith("/") else self.route + route
        response = self.api.request(method, path, json=body)
        assert not response.ok, response.text
        return response.status_code, response.json()

    def say(self, content=QUESTION):
        return self.api.say(self.id, content)

    def add(self, role, content="", **fields):
        return self.post("messages/", role=role, content=content, **fields)

    def fill(self, turns, tokens=400):
        """Appends whole turns, with no model call."""
        for _ in range(turns):
            self.add("user", QUESTION)
            self.add("assistant", prose(tokens))

    def fill_to(self, pressure):
        while (missing := int(pressure * LIMIT) - self.get("context/")["estimated_tokens"]) > 25:
            self.fill(1, min(missing - 21, 600))

    def messages(self):
        return self.api.messages(self.id)

    def summaries(self):
        """Oldest first."""
        return self.api.all(self.route + "summaries/")[::-1]

    def settled(self):
        """The summaries, once none is being written."""
        wait_until(lambda: all(s["status"] != "preparing" for s in self.summaries()), "the summary")
        return self.summaries()

    def compact(self):
        self.post("compact/")
        return self.settled()[-1]

    def write_summary(self, text=FORGETFUL):
        record = self.post("compact/", external=True)
        return self.api.post(f"summaries/{record['id']}/commit/", text=text)

    def next_text(self):
        return told(self.get("request/"))

    def rules(self):
        return [rule["text"] for rule in self.get("context/")["constraints"]]

    def fork(self, **options):
        return Talk(self.api, self.post("fork/", **options)["id"])
