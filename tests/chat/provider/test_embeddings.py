"""How an embeddings answer is read."""

import pytest

from chat.core.messages import Usage
from chat.provider import ProviderError
from tests.support.model import Fail, as_json


async def test_embeddings_come_in_the_order_of_the_texts(model, caller):
    shuffled = [{"index": 1, "embedding": [0.5]}, {"embedding": [0.25]}]
    model.queue(Fail(503), as_json({"data": shuffled, "usage": {"prompt_tokens": 2}}), purpose="embedding")
    embedded = await caller.adapter.embed(caller.endpoint, ["a", "b"])
    assert (embedded.vectors, embedded.usage) == ([[0.25], [0.5]], Usage(2, 0))


@pytest.mark.parametrize("vectors", [[[1]], [[1], [1, 2]], [[1], ["x"]], [[1], [float("nan")]], [[], []]])
async def test_embeddings_that_are_missing_or_no_vectors_are_refused(vectors, model, caller):
    model.queue(as_json({"data": [{"embedding": vector} for vector in vectors]}), purpose="embedding")
    with pytest.raises(ProviderError, match="one vector for each text"):
        await caller.adapter.embed(caller.endpoint, ["a", "b"])
