"""A conversation that has a tool server, as a program drives it."""

import itertools

from tests.support.model import Say
from tests.support.waiting import wait_until


class Tooled:
    def __init__(self, api, model, server, *, approval="never", conversation=None, **fields):
        self.api, self.model = api, model
        self.server = api.post(
            "tool-servers/", **{"name": "Counting", "url": server.url, "approval": approval, **fields}
        )["id"]
        self.id = api.conversation(title="Tools", tool_servers=[self.server], **(conversation or {}))
        self.path = f"conversations/{self.id}/"

    def start(self, *calls):
        """A turn whose first step makes these calls: names, or tuples as `Say` takes them."""
        self.model.queue(Say(calls=[(call, {}) if isinstance(call, str) else call for call in calls]))
        return self.api.start(self.id, "Go")

    def run(self, *calls):
        """The results that the model got."""
        turn = self.api.ended(self.start(*calls))
        assert turn["status"] == "completed", turn
        last = itertools.takewhile(lambda message: message["role"] == "tool", self.request.messages[::-1])
        return [message["content"] for message in last][::-1]

    @property
    def request(self):
        return self.model.of("turn")[-1]

    def offered(self):
        """The tools of the model's last request, by name."""
        return {tool["function"]["name"]: tool["function"] for tool in self.request.body.get("tools", [])}

    def calls(self, **filters):
        return self.api.all(self.path + "tool-calls/", **filters)[::-1]

    def statuses(self):
        return [call["status"] for call in self.calls()]

    def waiting(self, turn):
        wait_until(lambda: self.api.get(f"turns/{turn['id']}/")["status"] == "awaiting_approval", "the wait")
        return turn

    def from_app(self, name, **arguments):
        return self.api.post(self.path + "tool-calls/", server=self.server, name=name, arguments=arguments)

    def ended(self, call):
        def over():
            now = self.api.get(f"tool-calls/{call['id']}/")
            return now["ended_at"] and now

        return wait_until(over, "the call to end")


def audit_rows(stack, api):
    """(action, details) of the caller's tenant, oldest first."""
    tenant = api.get("tenant/")["id"]
    return stack.python(
        f"rows = Entry.objects.filter(tenant_id={tenant!r}).order_by('seq')\n"
        "result = list(rows.values_list('action', 'details'))"
    )
