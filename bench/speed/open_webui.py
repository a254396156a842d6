"""Open WebUI 0.12, offline on loopback, driven by the calls that its own page makes."""

import json
import os
import subprocess
import time
import uuid

from bench.speed.tabs import Product, Tab
from tests.support.stack import clean_environment
from tests.support.waiting import free_port

OFF = """OLLAMA_API VERSION_UPDATE_CHECK OTEL COMMUNITY_SHARING PIP_INSTALL_FRONTMATTER_REQUIREMENTS
TITLE_GENERATION TAGS_GENERATION FOLLOW_UP_GENERATION"""
PROVIDERS = ("", "RAG_", "IMAGES_", "IMAGES_EDIT_", "AUDIO_STT_", "AUDIO_TTS_", "AUDIO_REALTIME_")


class OpenWebUI(Product):
    name, health = "Open WebUI", "/health"

    def __init__(self, http, folder, mock, *, program):
        super().__init__(http)
        port = free_port()
        self.url, self.folder, self.admin = f"http://127.0.0.1:{port}", folder, ""
        self.command = [program, "serve", "--host", "127.0.0.1", "--port", str(port)]
        self.env = (
            clean_environment()
            | {f"ENABLE_{feature}": "false" for feature in OFF.split()}
            | {f"{prefix}OPENAI_API_BASE_URL": f"{mock}/v1" for prefix in PROVIDERS}
            | dict.fromkeys(("OFFLINE_MODE", "HF_HUB_OFFLINE", "DO_NOT_TRACK", "SCARF_NO_ANALYTICS"), "true")
            | {
                "DATA_DIR": str(folder),
                "HF_HOME": str(folder),
                "WEBUI_SECRET_KEY": os.urandom(24).hex(),
                "OPENAI_API_KEY": "sk-made-up",
                "OLLAMA_BASE_URL": mock,
                "RAG_EMBEDDING_ENGINE": "openai",
                "ANONYMIZED_TELEMETRY": "false",
                "CORS_ALLOW_ORIGIN": self.url,
            }
        )

    def launch(self):
        with (self.folder / "output.log").open("ab") as log:
            self.process = subprocess.Popen(
                self.command, env=self.env, cwd=self.folder, stdout=log, stderr=log
            )

    def kill(self):
        self.process.kill()
        self.process.wait()

    close = kill

    def pids(self):
        return [self.process.pid]

    async def add_users(self, count):
        if not self.admin:
            self.admin = (await self.call("", "/api/v1/auths/signup", account("admin")))["token"]
            everyone = {"principal_type": "user", "principal_id": "*", "permission": "read"}
            model = {"id": "mock", "name": "mock", "meta": {}, "params": {}, "access_grants": [everyone]}
            await self.call(self.admin, "/api/v1/models/create", model)
        for number in range(len(self.tokens), count):
            added = await self.call(
                self.admin, "/api/v1/auths/add", account(f"user{number}") | {"role": "user"}
            )
            self.tokens.append(added["token"])
        await self.call(self.admin, "/api/models")

    async def open_tab(self, user):
        token = self.tokens[user]
        empty = {"title": "Benchmark", "models": ["mock"], "history": {"messages": {}, "currentId": None}}
        chat = (await self.call(token, "/api/v1/chats/new", {"chat": empty | {"messages": []}}))["id"]
        # Socket.IO: 40 opens a session, 421 is an event that wants an answer, and 431 that answer.
        socket = await self.http.ws_connect(
            f"{self.url}/ws/socket.io/?EIO=4&transport=websocket", compress=15
        )

        async def exchange(prefix, data, wanted):
            await socket.send_str(prefix + json.dumps(data))
            while not (frame := await socket.receive_str(timeout=60)).startswith(wanted):
                pass
            return json.loads(frame.removeprefix(wanted))

        await socket.receive_str()
        session = (await exchange("40", {"token": token}, "40"))["sid"]
        await exchange("421", ["user-join", {"auth": {"token": token}}], "431")
        await exchange("421", ["events:chat", {"chat_id": chat, "data": {"type": "join"}}], "431")
        tab = PeerTab(self, token, chat, session)
        tab.watch(socket)
        return tab


def account(name):
    return {"name": name, "email": f"{name}@example.com", "password": "a Long-password-1"}


class PeerTab(Tab):
    def __init__(self, product, token, chat, session):
        self.product, self.token, self.chat, self.session = product, token, chat, session

    async def post(self, content):
        answer = self.turn.tag
        question = {"id": uuid.uuid4().hex, "parentId": None, "childrenIds": [answer], "role": "user"}
        body = {
            "stream": True,
            "model": "mock",
            "features": {"memory": True},
            "background_tasks": {},
            "session_id": self.session,
            "chat_id": self.chat,
            "id": answer,
            "parent_id": None,
            "message_ids": [{"model_id": "mock", "message_id": answer, "modelIdx": 0}],
            "user_message": question
            | {"content": content, "timestamp": int(time.time()), "models": ["mock"]},
        }
        await self.product.call(self.token, "/api/chat/completions", body)

    async def on_frame(self, text):
        if text == "2":
            await self.socket.send_str("3")
        elif text.startswith('42["events",') and self.turn:
            event = json.loads(text[2:])[1]
            data = event["data"].get("data")
            if event.get("message_id") != self.turn.tag or not isinstance(data, dict):
                return
            if data.get("type") == "response.output_text.delta":
                self.turn.add(data["delta"])
            elif data.get("error") or (data.get("done") and event["data"]["type"] == "chat:completion"):
                self.turn.end(failed=bool(data.get("error")))
