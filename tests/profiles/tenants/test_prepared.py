from datetime import timedelta
from uuid import UUID

import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone
from django_scopes import ScopeError

from chat.index.rows import source_of
from chat.models import Conversation, Passage
from profiles.tenants import prepared
from profiles.tenants.scoping import all_tenants


def titled(title, before):
    found = Conversation.objects.filter(title=title, created_at__lt=before)
    return found.select_related("owner__user").order_by("created_at")


def values(rows):
    parts = ((row, row.owner, row.owner.user) for row in rows)
    return [[getattr(each, f.attname) for each in part for f in each._meta.concrete_fields] for part in parts]


def test_it_reads_what_the_orm_reads_in_each_scope_and_nothing_outside_one(team):
    select, soon = prepared.select(titled), timezone.now() + timedelta(minutes=1)
    for person in (team.member, team.teammate, team.outsider):
        person.create("conversations/", title="100% 'quoted' %s")
    for scope, count in [(team.member.scope, 2), (team.outsider.scope, 1), (all_tenants, 3)]:
        with scope():
            found = select("100% 'quoted' %s", soon)
            assert (len(found), values(found)) == (count, values(titled("100% 'quoted' %s", soon)))
            assert select("Other", soon) == select("100% 'quoted' %s", soon - timedelta(days=1)) == []
    with pytest.raises(ScopeError):
        select("Other", soon)


def test_an_update_stays_in_its_tenant(team):
    rename = prepared.update(lambda title: (Conversation.objects.all(), {"title": title}))
    ids = [person.create("conversations/", title="Old")["id"] for person in (team.member, team.outsider)]
    with team.member.scope():
        assert rename("New") == 1
    with all_tenants():
        assert [Conversation.objects.get(pk=id).title for id in ids] == ["New", "Old"]


def test_an_argument_that_would_be_frozen_into_the_sql_is_refused(team):
    with team.member.scope(), pytest.raises(TypeError, match="did not reach"):
        prepared.select(lambda seq: Conversation.objects.filter(last_seq__range=(seq, seq + 1)))(3)


def test_a_failed_statement_spoils_its_transaction_as_the_orms_does(team):
    id = team.member.create("conversations/", title="Old")["id"]
    with team.member.scope(), transaction.atomic():
        Conversation.objects.update(title="New")
        with pytest.raises(IntegrityError):
            prepared.insert(Conversation.objects.get(pk=id))
    with team.member.scope():
        assert Conversation.objects.get(pk=id).title == "Old"


def test_numbered_rows_are_stored_whole_and_their_ids_returned(team):
    conversation = team.member.create("conversations/")["id"]
    with team.member.scope():
        source = source_of(Conversation.objects.get(pk=conversation))
        place = {"tenant_id": source.tenant_id, "scope": source.scope, "source_id": source.id}
        texts = ["100% %s", "it's", "雪"]
        rows = [Passage(**place, start=0, said_at=timezone.now(), terms=text, asks=True) for text in texts]
        stored = Passage.objects.filter(pk__in=prepared.insert_numbered(rows)).order_by("pk")
        assert [(row.terms, row.asks, row.scope, row.said_at) for row in stored] == [
            (row.terms, True, source.scope, row.said_at) for row in rows
        ]


def test_each_row_gets_its_own_texts_and_no_other_row_changes(team, monkeypatch):
    monkeypatch.setattr(prepared, "ROWS_A_STATEMENT", 2)
    ids = [UUID(team.member.create("conversations/", title="Old")["id"]) for _ in range(4)]
    texts = [("100% %s", ""), ("007", "it's"), ("雪", "{}")]
    with team.member.scope():
        rows = [(id, *each) for id, each in zip(ids, texts, strict=False)]
        prepared.update_each(Conversation, ("title", "system_prompt"), rows)
        stored = [Conversation.objects.values_list("title", "system_prompt").get(pk=id) for id in ids]
    assert stored == [*texts, ("Old", "")]
