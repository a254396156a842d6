"""xsession, driven as the portal drives it: with a cookie, its CSRF token and an idempotency key."""

import json
import shutil
import sys
from pathlib import Path

from bench.speed.tabs import Product, Tab
from tests.support.migrated import migrated_folder
from tests.support.services import Postgres
from tests.support.stack import Stack

CSRF = "a" * 32
USERS = """
from django.test import Client
from profiles.tenants import accounts
result = []
for number in range({start}, {stop}):
    member = accounts.add_user(email=f"user{{number}}@example.com", tenant="bench", role=None)
    (browser := Client()).force_login(member.user)
    result.append([browser.session.session_key, str(member.tenant_id)])
"""
HISTORY = """
from bench.speed.history import fill
fill(Conversation.objects.get(pk={conversation!r}), {messages})
"""


class XSession(Product):
    health = "/healthz"

    def __init__(self, http, folder, mock, *, scaled_out=False, plain_orm=False):
        super().__init__(http)
        self.name = "xsession, scaled out" if scaled_out else "xsession"
        self.mock, self.postgres = mock, Postgres(durable=True) if scaled_out else None
        self.stack = Stack(
            folder, database_url=self.postgres and self.postgres.url(), XSESSION_REQUESTS_PER_MINUTE="1200"
        )
        if not scaled_out:
            shutil.copytree(migrated_folder(), self.stack.data)
        if plain_orm:
            self.stack.program = [sys.executable, str(Path(__file__).with_name("plain_orm.py"))]
        self.url = self.stack.url

    def launch(self):
        self.stack.start()

    def kill(self):
        self.stack.kill()

    def close(self):
        self.stack.close()
        if self.postgres:
            self.postgres.close()

    def pids(self):
        services = [self.postgres, self.stack.redis] if self.postgres else []
        return [each.pid for each in (*self.stack.processes.values(), *services)]

    def headers(self, token):
        session, tenant = token
        cookie = f"xsession={session}; csrftoken={CSRF}"
        return {"Cookie": cookie, "Origin": self.url, "X-CSRFToken": CSRF, "X-XSession-Tenant": tenant}

    async def add_users(self, count):
        first = not self.tokens
        self.tokens += self.stack.python(USERS.format(start=len(self.tokens), stop=count))
        if first:
            profile = {
                "name": "mock",
                "base_url": f"{self.mock}/v1",
                "model": "mock",
                "api_key": "sk-made-up",
            }
            await self.call(self.tokens[0], "/api/v1/profiles/", profile | {"shared": True})

    async def open_tab(self, user, *, messages=0):
        token = self.tokens[user]
        conversation = (await self.call(token, "/api/v1/conversations/", {"title": "Benchmark"}))["id"]
        if messages:
            self.stack.python(HISTORY.format(conversation=conversation, messages=messages))
        tab = OurTab(self, token, conversation)
        socket = await self.http.ws_connect(
            f"{self.url}/ws/v1/conversations/{conversation}/", headers=self.headers(token)
        )
        assert (await socket.receive_json())["type"] == "ready"
        tab.watch(socket)
        return tab


class OurTab(Tab):
    def __init__(self, product, token, conversation):
        self.product, self.token, self.path = product, token, f"/api/v1/conversations/{conversation}/"

    async def post(self, content):
        body, key = {"content": content, "attachments": []}, {"Idempotency-Key": self.turn.tag}
        await self.product.call(self.token, self.path + "turns/", body, key)

    async def on_frame(self, text):
        frame = json.loads(text)
        if frame["type"] == "delta":
            self.turn.add(frame["text"])
        elif frame["type"] == "turn.ended":
            self.turn.end(failed=frame["data"]["status"] != "completed")

    async def reload(self):
        """What the portal reads when it opens a conversation."""
        for part in ("", "messages/", "context/"):
            await self.product.call(self.token, self.path + part)
