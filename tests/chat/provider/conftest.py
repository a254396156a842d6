from collections import defaultdict
from dataclasses import replace

import pytest

from chat.core.messages import Message, Request
from chat.provider import Endpoint, ProviderError, adapter_for
from profiles.guard import Policy, guarded_session
from tests.support.model import ScriptedModel

KEY = "sk-test-not-a-real-key-0000"
HELLO = Request((Message("user", "Hello"),), max_output_tokens=1024)


class Caller:
    """Calls the scripted model, and holds on every call that the streamed text adds up to the reply's."""

    def __init__(self, model, session):
        self.session = session
        self.endpoint = Endpoint(model.url, "test-model", KEY, "mine")
        self.configure()

    def configure(self, **limits):
        self.limits = limits

    @property
    def adapter(self):
        return adapter_for(self.endpoint, self.session, backoff_seconds=0.001, **self.limits)

    def speak(self, protocol):
        self.endpoint = replace(self.endpoint, protocol=protocol)

    async def ask(self, request=HELLO, purpose="turn", **changes):
        streamed = defaultdict(str)

        def on_text(field, text):
            assert text
            streamed[field] += text

        def check(reply):
            texts = (reply.content, reply.reasoning) if reply else ("", "")
            assert (streamed["content"], streamed["reasoning"]) == texts

        endpoint = replace(self.endpoint, **changes)
        try:
            reply = await self.adapter.complete(endpoint, request, purpose=purpose, on_text=on_text)
        except ProviderError as error:
            check(error.partial)
            raise
        check(reply)
        return reply

    async def failure(self, *args, **changes):
        with pytest.raises(ProviderError) as raised:
            await self.ask(*args, **changes)
        return raised.value


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
async def caller(model):
    async with guarded_session(Policy.parse(model.address)) as session:
        yield Caller(model, session)
