"""Every name here leads to the test's own loopback servers, even if the guard were broken."""

import pytest

from chat.tools.client import connections, oauth
from chat.tools.problems import ToolProblem
from profiles.guard import Policy, guarded_session
from tests.profiles.test_guard import LoopbackResolver
from tests.support.tool_server import CountingServer


@pytest.fixture
def inner():
    """Stands for a service on the private network."""
    with CountingServer() as counting:
        yield counting
    assert counting.requests == []


@pytest.fixture
async def session(server):
    async with guarded_session(Policy.parse(server.origin), LoopbackResolver()) as guarded:
        yield guarded


@pytest.fixture(params=["https://inner.test:{}", "http://127.0.0.1:{}"])
def private(request, inner):
    return request.param.format(inner.port)


async def whole_flow(session, server, challenge=""):
    challenge = f'Bearer resource_metadata="{challenge or server.origin + "/resource"}"'
    _, flow = await oauth.begin(
        session, url=server.url, challenge=challenge, redirect_uri=server.origin, state="s", client={}
    )
    await oauth.finish(session, flow, code="c", issuer=server.origin)


async def test_the_endpoint_is_guarded(session, private):
    with pytest.raises(ToolProblem) as refused:
        await connections.connect("key", session=session, url=f"{private}/mcp", token="", limit=1000)
    assert refused.value.code == "endpoint_refused"


@pytest.mark.parametrize("step", ["resource", "issuer", "registration_endpoint", "token_endpoint"])
async def test_each_oauth_request_is_guarded(session, server, private, step):
    server.oauth.resource_changes = {"authorization_servers": [private]} if step == "issuer" else {}
    server.oauth.metadata_changes = {step: private} if step.endswith("endpoint") else {}

    with pytest.raises(ToolProblem) as refused:
        await whole_flow(session, server, private if step == "resource" else "")

    assert refused.value.code == "endpoint_refused"


@pytest.mark.parametrize("step", ["resource", "registration_endpoint", "token_endpoint"])
async def test_no_redirect_is_followed(session, server, step):
    moved = f"{server.origin}/moved"
    server.oauth.metadata_changes = {step: moved}

    with pytest.raises(ToolProblem):
        await whole_flow(session, server, moved if step == "resource" else "")

    paths = [path for _, path, _ in server.requests]
    assert "/moved" in paths
    assert "/followed" not in paths
