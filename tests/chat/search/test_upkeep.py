import random
import re
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection, transaction

from chat.conversations import ledger
from chat.index import passages, writer
from chat.index.engines import engine
from chat.models import Conversation, Message, Passage, Removal, Source
from chat.search import upkeep
from chat.stream import drafts
from tests.support.searcher import Searcher
from tests.support.waiting import wait_until

# The scan's own idea of each spelling, so that it shares no code with the index.
PLAIN = {"Ёж": "еж", "ежи": "ежи", "IŞIK": "isik", "ışıklı": "isikli", "Café": "cafe", "cafes": "cafes"} | {
    word: word for word in ("go", "gopher", "r", "%", "'", "北京", "京", "东京都", "京北")
}
STEMS = {"cafes": "cafe", "ежи": "еж", "isikli": "isik"}


def scan_finds(typed, text):
    def has(word):
        if "京" in word:
            return word in text
        plain = PLAIN[word]
        return any(
            PLAIN[each] == plain or (len(plain) > 2 and PLAIN[each].startswith(STEMS.get(plain, plain)))
            for each in text.split()
        )

    return all(map(has, typed))


@pytest.mark.parametrize("seed", range(2))
def test_after_any_changes_a_search_agrees_with_a_plain_scan(team, seed):
    chance, people = random.Random(seed), [Searcher(team.member), Searcher(team.teammate)]

    def words(most):
        return chance.choices(list(PLAIN), k=chance.randint(1, most))

    def say():
        return " ".join(words(5))

    def rolled_back(me, id):
        with transaction.atomic():
            me.write(say(), conversation=id)
            transaction.set_rollback(True)

    def checkpoint(me, id):
        with me.person.scope():
            row = Conversation.objects.get(pk=id)
            drafts.save_row(ledger.new_message(row, role="assistant", content=say()))
            assert list(upkeep.problems()) == []
            ledger.append(row, drafts.checkpoint_of(row))

    changes = [
        lambda me, id: me.write(say(), say(), title=say()),
        lambda me, id: me.write(say(), say(), conversation=id),
        lambda me, id: me.api.patch(
            f"/api/v1/conversations/{id}/", {"title": chance.choice(["", "go 北京"])}
        ),
        lambda me, id: me.person.create(f"conversations/{id}/fork/"),
        lambda me, id: me.api.delete(f"/api/v1/conversations/{id}/"),
        rolled_back,
        checkpoint,
    ]
    found = 0
    for change in changes * 4:
        me = chance.choice(people)
        mine = [row["id"] for row in me.get("conversations/")] or [me.write(say())]
        change(me, chance.choice(mine))
        with me.person.scope():
            live = Conversation.objects.filter(owner=me.person.principal, status="active")
            texts = [(row.id, None, row.title.removesuffix(" (fork)")) for row in live]
            texts += Message.objects.filter(conversation__in=live).values_list(
                "conversation", "seq", "content"
            )
        typed = words(2)
        wanted = {(str(id), seq) for id, seq, text in texts if scan_finds(typed, text)}
        hits = me.hits(" ".join(typed), page_size=500)
        assert ({(hit["conversation"], hit["seq"]) for hit in hits}, len(hits)) == (wanted, len(wanted))
        assert set(me.conversations(" ".join(typed))) == {id for id, _ in wanted}
        found += len(wanted)
    assert found > 20
    assert list(upkeep.problems()) == []


def test_passages_cover_a_text_and_every_short_stretch_is_whole_in_one_piece():
    chance = random.Random(0)
    for alphabet in ("ab ", "ab", "a" * 300 + "\n", "文字。", "a. \n🎉"):
        text = "".join(chance.choices(alphabet, k=3 * passages.PIECE + 7))
        reached = covered = 0
        for end, spans in passages.pieces_of(text):
            assert end - spans[0][0] <= passages.PIECE
            assert spans[0][0] <= max(0, reached - passages.OVERLAP)
            for start, stop in spans:
                assert covered == start < stop <= start + passages.PASSAGE
                covered = stop
            reached = end
        assert reached == covered == len(text)


DAMAGE = {
    "a changed message": lambda row: Message.objects.update(content="other words"),
    "a changed title": lambda row: Conversation.objects.update(title="Other"),
    "a lost message": lambda row: Message.objects.filter(seq=2).delete(),
    "a lost passage": lambda row: writer.remove_batch(row, 1),
    "a doubled passage": lambda row: writer.add(
        row, Message.objects.get(seq=1), writer.prepare("first words")
    ),
    "a lost source": lambda row: Source.objects.all().delete(),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_drift_is_named_and_repaired(transactional_db, me, damage):
    conversation = me.write("first words", "second words", title="Title")
    with me.person.scope():
        DAMAGE[damage](Conversation.objects.get())
        left = Message.objects.count()
    assert [conversation in problem for problem in upkeep.problems()] == [True]
    call_command("reindex", stdout=(printed := StringIO()))
    assert "out of step: 1." in printed.getvalue()
    assert (list(upkeep.problems()), len(me.hits("words"))) == ([], left)


@pytest.mark.one_process
def test_an_index_that_lost_words_is_named_and_repaired(me):
    me.write("first words", "second words")
    with me.person.scope():
        engine().remove([Passage.objects.first().pk])
    assert ["lost or gained" in problem for problem in upkeep.problems()] == [True]
    upkeep.rebuild()
    assert (list(upkeep.problems()), len(me.hits("words"))) == ([], 2)


def stored_bytes():
    """All of SQLite's file; on PostgreSQL, the index's."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            return Path(connection.settings_dict["NAME"]).read_bytes()
        cursor.execute("CHECKPOINT")
        cursor.execute("SELECT pg_read_binary_file(pg_relation_filepath('chat_terms'))")
        return bytes(cursor.fetchone()[0])


def test_deleted_words_leave_the_storage_and_their_space_is_reused(transactional_db, me, monkeypatch):
    monkeypatch.setattr("chat.index.engines.Fts5.PAGES_A_STEP", 3)
    chance, sizes = random.Random(0), []
    kept = me.write("a kept sentence")
    for _ in range(3):
        # FTS5 stores only how a term differs from the one before it, so the mark comes last.
        texts = [" ".join(f"{chance.getrandbits(40):x}zqsecret" for _ in range(300)) for _ in range(20)]
        doomed = me.write(*texts, title="zqsecret")
        assert b"zqsecret" in stored_bytes()
        assert me.api.delete(f"/api/v1/conversations/{doomed}/").status_code == 204
        assert upkeep.scrub()
        sizes.append(len(stored := stored_bytes()))
        assert not re.search(b"zqsecret", stored)
    assert sizes[2] <= sizes[0] * 1.15
    assert (upkeep.scrub(), Removal.objects.count(), me.conversations("kept")) == (False, 0, [kept])


def test_a_running_server_indexes_a_turn_and_scrubs_by_itself(stack, api, model):
    conversation = api.conversation()
    api.say(conversation, "Where is the lighthouse?")
    answer = api.messages(conversation)[-1]
    assert answer["id"] in [hit["message"] for hit in api.all("search/", q=answer["content"][:100])]
    title = wait_until(lambda: api.get(f"conversations/{conversation}/")["title"], "the title")
    assert None in [hit["message"] for hit in api.all("search/", q=title)]
    api.delete(f"conversations/{conversation}/")
    assert api.all("search/", q="lighthouse") == []
    wait_until(lambda: stack.python("result = not Removal.objects.exists()"), "the scrub")
