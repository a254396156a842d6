"""A small S3 on loopback that refuses CRC checksums, insists on Content-MD5, and counts what it sends."""

import base64
import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.server.sent += len(body)
            self.wfile.write(body)

    def refuse(self, status, code):
        self.answer(status, f"<Error><Code>{code}</Code></Error>".encode())

    def serve(self):
        url, objects, parts = urlsplit(self.path), self.server.objects, self.server.parts
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if any("checksum" in name.lower() or "trailer" in name.lower() for name in self.headers):
            self.refuse(400, "InvalidArgument")
        elif self.command == "PUT":
            digest = hashlib.md5(body).digest()
            if self.headers["Content-MD5"] != base64.b64encode(digest).decode():
                self.refuse(400, "BadDigest")
                return
            if "partNumber" in query:
                parts[int(query["partNumber"])] = body
            else:
                objects[url.path] = body
            self.answer(200, ETag=digest.hex())
        elif self.command == "POST":
            if "uploadId" in query:
                objects[url.path] = b"".join(parts.pop(number) for number in sorted(parts))
            self.answer(200, b"<Result><UploadId>1</UploadId></Result>")
        elif self.command == "DELETE":
            objects.pop(url.path, None)
            self.answer(204)
        elif url.path in objects:
            self.give(objects[url.path])
        else:
            self.refuse(404, "NoSuchKey")

    def give(self, data):
        version = hashlib.md5(data).hexdigest()
        if not (asked := self.headers["Range"]):
            self.answer(200, data, ETag=version)
            return
        first, last = (int(end or len(data)) for end in asked.removeprefix("bytes=").split("-"))
        if piece := data[first : last + 1]:
            place = f"bytes {first}-{first + len(piece) - 1}/{len(data)}"
            self.answer(206, piece, ETag=version, Content_Range=place)
        else:
            self.refuse(416, "InvalidRange")

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve


@contextmanager
def strict_s3():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.objects, server.parts, server.sent = {}, {}, 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
