"""A webhook's receiver and an SMTP server, on loopback. While one is `down`, it refuses and keeps nothing."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.receivers import Mailbox


class WebhookReceiver(ThreadingHTTPServer):
    down = False
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.events = []
        """For each, its `webhook-id` header and its body."""
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A sender that is killed leaves half a request."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not (down := self.server.down):
            self.server.events.append((self.headers["webhook-id"], event))
        self.send_response(503 if down else 204)
        self.end_headers()

    def log_message(self, *arguments):
        pass


class MailServer(Mailbox):
    down = False

    async def handle_RCPT(self, *arguments):
        return "451 Try again later" if self.down else await super().handle_RCPT(*arguments)
