from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from chat.index import passages
from chat.models import Backlog, Passage, Source
from chat.search import lookups, upkeep
from chat.search.dates import Month, months_in
from chat.search.ranking import Reach, rank
from tests.support.searcher import settle


def ranked(me, query, **reach):
    with me.person.scope():
        return [each.seq for each in rank(query, Reach(me.person.principal.id, **reach))]


def test_a_rare_word_counts_for_more_than_common_ones(me):
    me.write("plan for the trip", "the Zanzibar", "a plan", "a trip", "trip plan again", "nothing")
    order = ranked(me, "What was the plan for the trip to Zanzibar?")
    assert (order[0], sorted(order)) == (2, [1, 2, 3, 4, 5])


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("我的猫叫小白", "那只猫是什么名字？"),
        ("Faturaları dün ödedik", "Fatura ne oldu?"),
        ("Die Versicherungen laufen aus", "Was ist mit der Versicherung?"),
        ("Я купила красную машину", "Какого цвета машина?"),
        ("We moved to v2.14.1", "Is 2.14.1 out?"),
    ],
)
def test_a_question_finds_its_answer_in_other_languages(me, text, question):
    me.write("Something else entirely", text, "今天天气很好")
    assert ranked(me, question)[0] == 2


def test_two_common_words_find_the_old_message_that_has_both_at_a_bounded_cost(me):
    me.write("apple pear")
    counts = []
    for _ in range(2):
        me.write(*["apple tree", "pear tree"] * 90)
        with CaptureQueriesContext(connection) as queries:
            order = ranked(me, "apple pear", depth=28)
        counts.append(len(queries))
        assert (order[0], len(order)) == (1, 28)
    assert counts[0] == counts[1]


def test_in_a_large_scope_common_words_are_weighed_and_paired_but_not_looked_up_alone(me, monkeypatch):
    monkeypatch.setattr(lookups, "LARGE", 100)
    monkeypatch.setattr(lookups, "FREQUENT", 5)
    monkeypatch.setattr(passages, "SAMPLED", 1)
    me.write(
        "apple pear", "apple zebra", "stone zebra and more", *["apple tree", "pear tree", *["stone"] * 9] * 14
    )
    assert ranked(me, "apple zebra", depth=10)[:2] == [2, 3]
    assert ranked(me, "apple pear", depth=10)[0] == 1
    assert len(ranked(me, "stone", depth=10)) == 6


def test_a_named_month_favours_what_was_said_in_it(me):
    me.write("the dentist", "the dentist")
    with me.person.scope():
        Passage.objects.filter(seq=1).update(said_at=datetime(2023, 3, 9, tzinfo=UTC))
    assert (ranked(me, "dentist"), ranked(me, "the dentist in March 2023")) == ([2, 1], [1, 2])


def test_months_are_told_from_other_words():
    assert months_in("May I march on?") == set()
    assert months_in("on 3 May, 2023, or June 4th, or 2024-07-01") == {
        Month(5, 2023),
        Month(6, None),
        Month(7, 2024),
    }


def test_a_long_message_is_indexed_in_bounded_transactions_right_after_its_commit(transactional_db, me):
    with CaptureQueriesContext(connection) as queries:
        me.write("Many words follow here. " * 6000 + "Finally a zebra.")
    inserts = [query["sql"] for query in queries if 'INSERT INTO "chat_passage"' in query["sql"]]
    assert len(inserts) >= 4
    assert sum('AS "content"' in query["sql"] for query in queries) == 1
    assert max(map(len, inserts)) < 5 * passages.STEP
    assert (ranked(me, "zebra"), list(upkeep.problems())) == ([1], [])


def test_an_index_of_an_earlier_version_is_searched_while_it_waits_and_then_made_again(me, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(passages, "FORMAT", 1)
        earlier.setattr(passages, "ranked_terms", lambda text: [])
        me.write("first zebra", "second zebra " * 4000, "third", title="Zebras")
        settle()

    def state():
        found = me.api.get("/api/v1/search/?q=zebra").json()["results"]
        return me.api.get("/api/v1/memory/status/").json()["pending"], len(found), set(ranked(me, "zebra"))

    assert state() == (3, 3, set())
    settle()
    assert state() == (0, 3, {0, 1, 2})
    with me.person.scope():
        assert (Backlog.objects.count(), Source.objects.get().passages) == (0, Passage.objects.count())
    assert list(upkeep.problems()) == []
