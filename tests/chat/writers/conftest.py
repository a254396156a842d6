import pytest

from tests.support.tool_server import CountingServer


@pytest.fixture
def writer(stack, api):
    """A teammate of `api`, called Wren."""
    client = stack.client("member", tenant=api.tenant)
    client.id = client.patch("me/", name="Wren")["id"]
    api.id = api.get("me/")["id"]
    return client


@pytest.fixture
def share(api, writer):
    return lambda path, access="write": api.post(f"{path}shares/", member=writer.id, access=access)


@pytest.fixture
def server():
    with CountingServer() as counting:
        yield counting
