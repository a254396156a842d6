"""What the product sends to, each on loopback: a webhook's receiver, and an SMTP server."""

import email
import email.policy
import http.server
import json
import re
import threading
from collections import deque
from dataclasses import dataclass

from aiosmtpd.controller import Controller
from standardwebhooks import Webhook

from tests.support.waiting import free_port, wait_until


@dataclass
class Post:
    headers: dict
    body: bytes

    @property
    def type(self):
        return json.loads(self.body)["type"]

    def data(self, secret):
        """The event's data, once the specification's own library has accepted its signature."""
        return Webhook(secret).verify(self.body, self.headers)["data"]


class Receiver(http.server.ThreadingHTTPServer):
    """Answers 204, after it has used up the (status, headers) in `answers`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/events/a-private-path"
        self.posts, self.answers = [], deque()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def of(self, type):
        return [post for post in self.posts if post.type == type]

    def wait_for(self, type, count=1):
        wait_until(lambda: len(self.of(type)) >= count, f"{count} of {type}")
        return self.of(type)[count - 1]


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status, headers = self.server.answers.popleft() if self.server.answers else (204, {})
        self.server.posts.append(Post(dict(self.headers), body))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Mailbox:
    """Takes every mail, but first gives an address the replies in `refusals[address]`."""

    def __init__(self, **options):
        self.port, self.mails, self.refusals = free_port(), [], {}
        self.url = f"smtp://127.0.0.1:{self.port}"
        self._server = Controller(
            self, hostname="127.0.0.1", port=self.port, server_hostname="test", ready_timeout=60, **options
        )

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *error):
        self._server.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.refusals.get(address):
            return self.refusals[address].pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(
            (envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default))
        )
        return "250 OK"

    def to(self, address):
        return [mail for recipients, mail in self.mails if address in recipients]

    def wait_for(self, address, count=1):
        wait_until(lambda: len(self.to(address)) >= count, f"mail {count} to {address}")
        return self.to(address)[count - 1]


def link_in(mail):
    return re.search(r"http\S+", mail.get_content())[0]
