import asyncio
import contextlib
import json
import os
import re
import subprocess
import sys

import httpx2
import pytest
import requests
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client

from tests.support.model import ANSWER, Say
from tests.support.needs import need
from tests.support.stack import ROOT
from tests.support.tooling import audit_rows
from tests.xsession.identity.test_oauth import Person

pytestmark = pytest.mark.one_process


@contextlib.asynccontextmanager
async def agent(api):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {api.token}"}, timeout=60) as http,
        Client(streamable_http_client(f"{api.url}/mcp", http_client=http)) as client,
    ):

        async def call(name, **arguments):
            result = await client.call_tool(name, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        yield call


async def test_the_sdks_oauth_client_is_challenged_signs_in_and_reports(stack, api):
    person, browsing = Person(stack, api), []

    def browse(url):
        consent = requests.get(url, allow_redirects=False).headers["Location"]
        requests.get(person.answer(consent).headers["Location"])

    async def open_url(url):
        browsing.append(asyncio.create_task(asyncio.to_thread(browse, url)))

    async with Client(f"{stack.url}/mcp", auth=BrowserAuth("An agent", open_url=open_url)) as client:
        assert "session_report" in [tool.name for tool in (await client.list_tools()).tools]
        await client.call_tool("session_start", {"session_id": "job-7", "objective": "Ship it"})
        await client.call_tool(
            "session_report", {"session_id": "job-7", "summary": "Half done.", "status": " Blocked"}
        )
        resumed = (await client.call_tool("session_resume", {"session_id": "job-7"})).structured_content
    await asyncio.gather(*browsing)

    assert (resumed["objective"], resumed["status"]) == ("Ship it", "blocked")
    [report] = api.all("sessions/job-7/reports/")
    assert (report["summary"], report["author"], report["client"]) == ("Half done.", api.email, "An agent")
    assert [action for action, _ in audit_rows(stack, api)].count("mcp.tool_called") == 3


async def test_an_agent_reads_only_what_its_principal_may_see(stack, api):
    teammate = stack.client("member", tenant=api.tenant)
    conversation = api.conversation(title="Mine")
    api.conversation(title="In the session", session_id="job-7")
    api.say(conversation, "The quokka is late. " + "word " * 3000)

    async with agent(teammate) as call:
        assert await call("session_resume", session_id="job-7") == "No such session."
        api.post("sessions/job-7/shares/", member=None)
        assert (await call("session_resume", session_id="job-7"))["conversations"] == []
        assert await call("conversations_search", query="quokka") == {"results": []}
        assert await call("conversations_read", conversation_id=conversation) == "No such conversation."
        assert await call("conversations_read") == "conversation_id is required."

        api.post(f"conversations/{conversation}/shares/", member=None)
        [hit] = (await call("conversations_search", query="quokka"))["results"]
        first = await call("conversations_read", conversation_id=hit["conversation_id"])
        rest = await call("conversations_read", conversation_id=conversation, **first["next"])
    assert len(first["messages"][0]["text"] + rest["messages"][0]["text"]) == 15_020
    assert (rest["messages"][1]["text"], rest["next"]) == (ANSWER, None)


def test_a_missing_scope_and_a_foreign_page_are_refused(stack, api):
    token = api.post("tokens/", name="t", scopes=["conversations:read"])["token"]
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "session_start"}}

    def post(**headers):
        return requests.post(f"{stack.url}/mcp", json=call, headers=headers, timeout=60)

    assert "resource_metadata=" in post().headers["WWW-Authenticate"]
    assert (
        'scope="conversations:read conversations:write"'
        in post(Authorization=f"Bearer {token}").headers["WWW-Authenticate"]
    )
    assert post(Authorization=f"Bearer {api.token}", Origin="https://elsewhere.test").status_code == 403
    assert api.all("sessions/") == []


def test_a_conversation_can_choose_the_same_tools(stack, api, model):
    conversation = api.conversation(title="Work", session_tools=True)
    model.queue(
        Say(calls=[("session_start", {"label": "Move"})]),
        Say(calls=[("session_report", {"summary": "Packed."})]),
    )
    api.say(conversation, "Start")

    session = api.get(f"conversations/{conversation}/")["session_id"]
    assert json.loads(model.of("turn")[-1].messages[-1]["content"])["session_id"] == session
    assert [report["summary"] for report in api.all(f"sessions/{session}/reports/")] == ["Packed."]
    ended = [
        json.loads(details)["tool"]
        for action, details in audit_rows(stack, api)
        if action == "tool_call.ended"
    ]
    assert ended == ["session_start", "session_report"]


def test_the_examples_in_the_docs(stack, model):
    api = stack.client()
    api.profile(model, name="Mine")
    programs = {"python": [sys.executable, "-c"], "js": [need("node"), "--input-type=module", "-e"]}
    examples = re.findall(r"```(python|js)\n(.*?)```", (ROOT / "docs/clients.md").read_text(), re.DOTALL)
    given = os.environ | {"SERVER": stack.url, "TOKEN": api.token}
    printed = [
        subprocess.check_output([*programs[kind], code], env=given, cwd=ROOT, text=True).strip()
        for kind, code in examples
    ]
    assert printed == [ANSWER, ANSWER, ANSWER, "Release notes"]
