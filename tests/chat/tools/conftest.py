import pytest

from tests.support.tool_server import CountingServer
from tests.support.tooling import Tooled


@pytest.fixture
def server():
    with CountingServer() as counting:
        yield counting


@pytest.fixture
def chat(api, model, server):
    """A conversation whose server asks for no approval."""
    return Tooled(api, model, server)
