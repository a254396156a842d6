import contextlib
import threading
import time

from websockets.exceptions import WebSocketException

from bench.faults.client import Unanswered, get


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
        seq = get(self.api, f"conversations/{self.conversation}/")["event_seq"]
        page, messages = {"next": f"conversations/{self.conversation}/messages/?page_size=500"}, {}
        while page["next"]:
            page = get(self.api, page["next"])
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
