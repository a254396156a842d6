"""An MCP server on 127.0.0.1 that counts calls and can misbehave, with an OAuth server beside it.

with CountingServer() as server:
    server.offer("add", lambda a, b: str(a + b), read_only=True)
    held = server.offer("slow", Hold("done"))   # answers after held.release()
    server.offer("cut", Fault("cut"))
    server.calls                                # [(name, arguments), ...]
"""

import asyncio
import base64
import hashlib
import json
import secrets
import threading
from dataclasses import dataclass, field

from aiohttp import web
from yarl import URL

PATIENCE = 30


@dataclass
class Hold:
    result: str = "held"
    progress_every: float = 0
    arrived: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)
    answered: threading.Event = field(default_factory=threading.Event)

    def wait_arrived(self):
        assert self.arrived.wait(PATIENCE), "the call did not arrive"

    def release(self):
        self.released.set()

    async def wait(self):
        self.arrived.set()
        while not self.released.is_set():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


@dataclass
class Fault:
    """An HTTP status, a JSON-RPC error's code (below 0), or: cut, cut_stream, resumable, garbage."""

    kind: int | str


def sse(message, id=None):
    return (f"id: {id}\nretry: 10\n" if id else "").encode() + f"data: {message}\n\n".encode()


class CountingServer:
    def __init__(self, path="/mcp", port=0):
        self.path, self.port = path, port
        self.tools, self.handlers, self.resources = [], {}, {}
        self.calls, self.requests, self.sessions = [], [], set()
        self.instructions = ""
        self.tokens = None
        """The bearer tokens that it takes; None asks for none."""
        self.hold_listing = None
        self.oauth = OAuth(self)

    @property
    def origin(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def url(self):
        return self.origin + self.path

    def offer(self, name, handler="ok", *, read_only=False, properties=None, required=(), **listed):
        """The handler is text, a whole result, a Hold, a Fault, or a function of the arguments."""
        schema = {"type": "object", "properties": properties or {}, "required": list(required)}
        annotations = {"annotations": {"readOnlyHint": True}} if read_only else {}
        self.tools.append({"name": name, "inputSchema": schema, **annotations, **listed})
        self.handlers[name] = handler
        return handler

    def count(self, name):
        return sum(called == name for called, _ in self.calls)

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result(PATIENCE)
        return self

    def __exit__(self, *error):
        if self._thread.is_alive():
            asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result(PATIENCE)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join(PATIENCE)

    async def _start(self):
        @web.middleware
        async def noting(request, handler):
            self.requests.append((request.method, request.path, request.headers.get("Authorization")))
            return await handler(request)

        app = web.Application(middlewares=[noting], client_max_size=2**24)
        app.router.add_route("*", self.path, self._mcp)
        app.add_routes(self.oauth.routes())
        self._runner = web.AppRunner(app, shutdown_timeout=0.05, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        self.port = self._runner.addresses[0][1]

    async def _mcp(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.tokens is not None and token not in self.tokens:
            challenge = f'Bearer resource_metadata="{self.oauth.metadata_url or self.origin + "/resource"}"'
            return web.Response(status=401, headers={"WWW-Authenticate": challenge})
        if request.method == "GET" and (id := request.headers.get("Last-Event-ID")):
            answer = json.dumps({"jsonrpc": "2.0", "id": int(id), "result": _result("resumed")})
            return web.Response(body=sse(answer), content_type="text/event-stream")
        if request.method != "POST":
            return web.Response(status=405)
        message = await request.json()
        if "id" not in message:
            return web.Response(status=202)
        method, params = message["method"], message.get("params", {})
        if method == "initialize":
            self.sessions.add(session := secrets.token_hex(8))
            hello = {
                "protocolVersion": "2025-11-25",
                "capabilities": {"tools": {}, "resources": {}},
                "serverInfo": {"name": "counting", "version": "1"},
                "instructions": self.instructions,
            }
            return _answer(message, {"Mcp-Session-Id": session}, result=hello)
        if method != "server/discover" and request.headers.get("Mcp-Session-Id") not in self.sessions:
            return web.Response(status=404)
        if method == "tools/list":
            if self.hold_listing:
                await self.hold_listing.wait()
            start = int(params.get("cursor", 0))
            more = {"nextCursor": str(start + 25)} if len(self.tools) > start + 25 else {}
            return _answer(message, result={"tools": self.tools[start : start + 25], **more})
        if method == "resources/read" and params["uri"] in self.resources:
            return _answer(
                message, result={"contents": [{**self.resources[params["uri"]], "uri": params["uri"]}]}
            )
        if method == "tools/call":
            return await self._call(request, message)
        return _answer(message, error={"code": -32601, "message": "Not found"})

    async def _call(self, request, message):
        name, arguments = message["params"]["name"], message["params"].get("arguments", {})
        self.calls.append((name, arguments))
        handler = self.handlers[name]
        if isinstance(handler, Hold):
            return await _held(request, message, handler)
        if isinstance(handler, Fault):
            return await _fail(request, message, handler.kind)
        return _answer(message, result=_result(handler(**arguments) if callable(handler) else handler))


def _result(value):
    return {"content": [{"type": "text", "text": value}]} if isinstance(value, str) else value


def _answer(message, headers=None, **outcome):
    return web.json_response({"jsonrpc": "2.0", "id": message["id"], **outcome}, headers=headers)


async def _stream(request):
    stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await stream.prepare(request)
    return stream


async def _held(request, message, hold):
    stream = await _stream(request)
    hold.arrived.set()
    while hold.progress_every and not hold.released.is_set():
        progress = {"progressToken": message["params"]["_meta"]["progressToken"], "progress": 1}
        note = {"jsonrpc": "2.0", "method": "notifications/progress", "params": progress}
        await stream.write(sse(json.dumps(note)))
        await asyncio.sleep(hold.progress_every)
    await hold.wait()
    await stream.write(
        sse(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": _result(hold.result)}))
    )
    hold.answered.set()
    return stream


async def _fail(request, message, kind):
    if isinstance(kind, int):
        if kind < 0:
            return _answer(message, error={"code": kind, "message": "The server said no."})
        return web.Response(status=kind, headers={"Location": str(request.url), "Retry-After": "0"})
    if kind == "garbage":
        return web.Response(text="{not json", content_type="application/json")
    if kind == "cut":
        request.transport.abort()
        return web.Response()
    stream = await _stream(request)
    await stream.write(sse("", message["id"]) if kind == "resumable" else b": working\n\n")
    return stream


class OAuth:
    """Approves everyone at once. Each refresh token is good for one use."""

    def __init__(self, server):
        self.server = server
        self.metadata_url, self.resource_changes, self.metadata_changes = "", {}, {}
        self.clients = {}
        """Their secrets, by id."""
        self.codes, self.refresh_tokens, self.issued = {}, set(), []
        self.refreshes, self.expires_in = 0, 3600

    def routes(self):
        return [
            web.get("/resource", self._resource),
            web.get("/.well-known/oauth-authorization-server", self._metadata),
            web.post("/register", self._register),
            web.get("/authorize", self._authorize),
            web.post("/token", self._token),
            web.route("*", "/moved", self._moved),
        ]

    async def _moved(self, request):
        raise web.HTTPTemporaryRedirect("/followed")

    async def _resource(self, request):
        about = {"resource": self.server.url, "authorization_servers": [self.server.origin]}
        return web.json_response(about | {"scopes_supported": ["files"]} | self.resource_changes)

    async def _metadata(self, request):
        origin = self.server.origin
        about = {
            "issuer": origin,
            "authorization_endpoint": f"{origin}/authorize",
            "token_endpoint": f"{origin}/token",
            "registration_endpoint": f"{origin}/register",
            "code_challenge_methods_supported": ["S256"],
            "authorization_response_iss_parameter_supported": True,
        }
        return web.json_response(about | self.metadata_changes)

    async def _register(self, request):
        self.clients[client := secrets.token_hex(8)] = ""
        return web.json_response(await request.json() | {"client_id": client}, status=201)

    async def _authorize(self, request):
        self.codes[code := secrets.token_hex(8)] = dict(request.query)
        answer = {"code": code, "state": request.query["state"], "iss": self.server.origin}
        raise web.HTTPFound(URL(request.query["redirect_uri"]).with_query(answer))

    async def _token(self, request):
        form = await request.post()
        secret = self.clients[form["client_id"]]
        basic = "Basic " + base64.b64encode(f"{form['client_id']}:{secret}".encode()).decode()
        if form["grant_type"] == "refresh_token":
            self.refreshes += 1
            valid = form["refresh_token"] in self.refresh_tokens
            self.refresh_tokens.discard(form["refresh_token"])
        else:
            asked = self.codes.pop(form["code"], {})
            digest = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
            valid = asked.get("code_challenge") == digest.decode().rstrip("=")
            valid &= all(asked.get(name) == form[name] for name in ("client_id", "redirect_uri", "resource"))
        if not valid or (secret and request.headers.get("Authorization") != basic):
            return web.json_response({"error": "invalid_grant"}, status=400)
        access, refresh = f"access-{secrets.token_hex(12)}", f"refresh-{secrets.token_hex(12)}"
        self.server.tokens.add(access)
        self.refresh_tokens.add(refresh)
        self.issued += [access, refresh]
        tokens = {"access_token": access, "refresh_token": refresh, "expires_in": self.expires_in}
        return web.json_response(tokens | {"token_type": "bearer"})
