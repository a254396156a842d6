from uuid import uuid4

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from chat.models import Sketch, Source
from chat.search import excerpts, signs, vectors
from chat.search.excerpts import Pointer
from chat.search.ranking import Reach


@pytest.mark.parametrize("dimensions", [20, 384])
def test_kept_signs_follow_what_is_added_and_deleted(me, monkeypatch, dimensions):
    monkeypatch.setattr(signs, "FEWEST_KEPT", 1)
    monkeypatch.setattr(signs, "MOST_CHANGED", 1)
    chats = [me.write("text") for _ in range(3)]
    chance, reach, stored = np.random.default_rng(1), Reach(me.person.principal.id), {}
    with me.person.scope():
        sources = list(Source.objects.filter(pk__in=chats))
        for step in range(20):
            source = sources[chance.integers(3)]
            if step % 7 == 6:
                Sketch.objects.filter(source=source).delete()
                stored = {id: each for id, each in stored.items() if each[0] != source}
            else:
                ids, added = range(10 * step, 10 * step + 10), chance.standard_normal((10, dimensions))
                vectors.store(source, "m", ids, added)
                stored |= {id: (source, each > 0) for id, each in zip(ids, added, strict=True)}
            asked = chance.standard_normal(dimensions) > 0
            apart = {id: (each != asked).sum() for id, (_, each) in stored.items()}
            found = signs.nearest(np.packbits(asked), "m", reach, 15)
            assert [apart[id] for id in found] == sorted(apart.values())[:15]
        vectors.store(sources[0], "m", [1000], [asked])
        assert signs.nearest(np.packbits(asked), "m", reach, 1) == [1000]
        assert signs.nearest(np.packbits(asked), "another", reach, 1) == []


def test_signs_that_have_not_changed_are_not_read_again(me, monkeypatch):
    monkeypatch.setattr(signs, "FEWEST_KEPT", 1)
    chat, reach = me.write("text"), Reach(me.person.principal.id)
    with me.person.scope():
        vectors.store(Source.objects.get(pk=chat), "m", [1], [[1.0] * 8])
        with CaptureQueriesContext(connection) as queries:
            assert [signs.nearest(np.packbits([1] * 8), "m", reach, 5) for _ in range(3)] == [[1]] * 3
    assert sum('"signs"' in query["sql"] for query in queries) == 1


def test_only_what_may_fit_is_read_and_a_forks_copies_take_no_room():
    chat, fork = uuid4(), uuid4()
    pointers = [Pointer(chat, seq, 0, 465) for seq in range(1, 90)]
    assert excerpts.as_many_as_may_fit(pointers, 2018) == pointers[:20]
    assert len(excerpts.as_many_as_may_fit(pointers, 1)) == excerpts.FEWEST_READ
    twice = [each._replace(conversation=id) for each in pointers for id in (chat, fork)]
    assert len({each.seq for each in excerpts.as_many_as_may_fit(twice, 2018)}) == 20
