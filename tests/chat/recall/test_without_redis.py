"""Redis only remembers that an embedding model is down, so a turn does not need it."""

import asyncio
from types import SimpleNamespace

import pytest
from redis import ConnectionError

from chat.search import embeddings


@pytest.fixture
def model(monkeypatch):
    def refuse(*arguments):
        raise ConnectionError

    async def time_out(*arguments):
        raise TimeoutError

    monkeypatch.setattr(embeddings, "cache", SimpleNamespace(get=refuse, set=refuse))
    return SimpleNamespace(principal_id="someone", key="key", embed=time_out)


def test_a_turn_still_gets_its_embedding_model(model, monkeypatch):
    monkeypatch.setattr(embeddings, "settings_of", lambda _: SimpleNamespace(embedding_failures=0))
    monkeypatch.setattr(embeddings, "model_of", lambda _: (model, ""))

    assert embeddings.model_for_turn(SimpleNamespace(recallable=True, owner_id="someone")) is model


@pytest.mark.django_db
def test_a_turn_goes_by_words_when_the_model_is_down_too(model):
    assert asyncio.run(embeddings.embed_question(model, "Where is it?", None)) is None
