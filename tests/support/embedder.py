"""A scripted /v1/embeddings on 127.0.0.1. Texts with words of the same topic are near each other."""

import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOPICS = ({"puppy", "dog"}, {"sedan", "car"})


def vector_of(text):
    words = text.lower().replace("?", " ").replace(".", " ").split()
    noise = [(zlib.crc32(f"{at} {text}".encode()) % 100 - 50) / 500 for at in range(14)]
    return [1.0 if topic.intersection(words) else -0.1 for topic in TOPICS] + noise


class ScriptedEmbedder(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.texts = []
        self.status = 200
        self.answering = threading.Event()
        """Clear it, and requests hang."""
        self.answering.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.answering.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """The product hangs up on a request that it no longer waits for."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.texts += texts
        self.server.answering.wait(60)
        data = [{"index": at, "embedding": vector_of(text)} for at, text in enumerate(texts)]
        answer = {"data": data, "usage": {"prompt_tokens": 7 * len(texts)}}
        body = json.dumps(
            answer if self.server.status == 200 else {"error": {"message": "Not today."}}
        ).encode()
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
