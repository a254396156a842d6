from datetime import timedelta

import pytest
from django.utils import timezone
from django_scopes import ScopeError

from chat.models import Conversation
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
