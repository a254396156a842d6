"""Finds what an erasure covers. Content comes from the inventory, so a new kind goes with no change here."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db.models import Max, Q, QuerySet

from archive.format.content import MOVED_MODELS
from archive.holds import stops
from archive.models import Archive
from archive.retention.models import Authorship, KeptCopy
from chat.conversations import inventory
from chat.models import Conversation, LogicalSession, Message
from profiles.audit.models import Entry

AUTHOR_COLUMNS = ("author_id", "uploader_id")
"""Where a row says who made it, if that need not be the person whose content it is."""


def kinds_outside_conversations() -> list[Any]:
    """The kinds of content that are not a conversation, its ledger or its archive."""
    return [model for model in inventory.CONTENT if model not in {Conversation, Archive, *MOVED_MODELS}]


def rows_of(model: Any, member_id: UUID) -> QuerySet[Any]:
    """A member's rows of one such kind, with those that they added to something of another person's."""
    theirs = Q(**{inventory.CONTENT[model].owner: member_id})
    for field in model._meta.concrete_fields:
        if field.attname in AUTHOR_COLUMNS:
            theirs |= Q(**{field.attname: member_id})
    found: QuerySet[Any] = model.objects.filter(theirs)
    return found


def copies_of(ids: list[UUID]) -> list[QuerySet[Any]]:
    """What repeats the text of these rows, in an order that deletes: a hit may quote a kept copy."""
    kept = KeptCopy.objects.filter(object_id__in=ids)
    hits = apps.get_model("cases.Hit").objects.filter(Q(item_id__in=ids) | Q(item_id__in=kept.values("pk")))
    return [hits, kept]


def uploads_elsewhere(member_id: UUID) -> list[tuple[UUID, UUID]]:
    """The conversation and the key of each file that they uploaded as a writer, be it sent or not."""
    added = Entry.objects.filter(action="conversation.file_added", actor_id=member_id)
    return [(UUID(entry.object_id), UUID(json.loads(entry.details)["file"])) for entry in added]


def written_in(member_id: UUID) -> QuerySet[Conversation]:
    """Other people's conversations, live or archived, that hold a message or a file of the member's."""
    shared = Conversation.objects.filter(several_authors=True).values("pk")
    messages = Message.objects.filter(conversation__in=shared, author_id=member_id)
    return Conversation.objects.filter(
        Q(pk__in=messages.values("conversation"))
        | Q(pk__in=Authorship.objects.filter(member=member_id).values("conversation"))
        | Q(pk__in={id for id, _ in uploads_elsewhere(member_id)})
    ).exclude(owner=member_id)


def is_anothers_fork(conversation: Conversation, member_id: UUID) -> bool:
    return _forkings(member_id).filter(object_id=str(conversation.id)).exists()


def forks_of_others(member_id: UUID) -> QuerySet[Conversation]:
    """Other people's forks of what the member owned or wrote in, and the forks of those."""
    deleted = Entry.objects.filter(action="conversation.deleted", actor_id=member_id)
    sources = {*deleted.values_list("object_id", flat=True)}
    for found in (inventory.owned_by(Conversation, member_id), written_in(member_id)):
        sources.update(map(str, found.values_list("pk", flat=True)))
    forks = set()
    for id, details in _forkings(member_id).order_by("seq").values_list("object_id", "details"):
        if json.loads(details).get("source") in sources:
            sources.add(id)
            forks.add(id)
    return Conversation.objects.filter(pk__in=forks).exclude(owner=member_id)


def sessions_with_their_progress(member_id: UUID) -> QuerySet[LogicalSession]:
    """The sessions whose `progress` the member was the last to write."""
    ids = set(_progress_writes().filter(actor_id=member_id).values_list("object_id", flat=True))
    return LogicalSession.objects.filter(pk__in=[id for id in ids if wrote_progress_last(member_id, id)])


def wrote_progress_last(member_id: UUID, session_id: str) -> bool:
    return _progress_writes().filter(object_id=session_id).latest("seq").actor_id == member_id


def stops_for(member_id: UUID) -> list[stops.Stop]:
    """What stops the erasure: also what keeps a place where they left only a draft, progress or a copy."""
    found = stops.stops_for_member(member_id)
    if not stops.anything_is_kept():
        return found
    for reach, written_at in _other_places(member_id):
        for hold in reach.holds().exclude(pk__in=[stop.hold.pk for stop in found if stop.hold]):
            found.insert(0, stops.Stop("legal_hold", f"A legal hold is in force: {hold}.", hold))
        if (until := reach.too_young_until(written_at)) and all(stop.code != "least_age" for stop in found):
            found.append(stops.too_young_stop(until))
    return found


def _other_places(member_id: UUID) -> Iterator[tuple[stops.Reach, datetime]]:
    """The reach of each, and when it was last written."""
    for chat in Conversation.objects.filter(pk__in={id for id, _ in uploads_elsewhere(member_id)}):
        yield stops.reach_of(people={member_id}, conversation_id=chat.id), chat.updated_at
    for session in sessions_with_their_progress(member_id):
        yield stops.reach_of(people={member_id}, session_id=session.id), session.updated_at
    copies = rows_of(KeptCopy, member_id).values("conversation_id", "project_id", "session_id", "owner_id")
    for place in copies.annotate(newest=Max("created_at")):
        people, newest = {member_id, place.pop("owner_id")}, place.pop("newest")
        yield stops.reach_of(people=people, **place), newest


def _progress_writes() -> QuerySet[Entry]:
    actions = ["session.reported", "session.changed"]
    return Entry.objects.filter(action__in=actions, details__contains=json.dumps("progress"))


def _forkings(member_id: UUID) -> QuerySet[Entry]:
    return Entry.objects.filter(action="conversation.forked").exclude(actor_id=member_id)
