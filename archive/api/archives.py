"""The REST routes for archives, and those of a conversation that lead here."""

import io
from typing import IO, cast

from django.db.models import QuerySet
from django.http import FileResponse
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import parsers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from archive.access import own_archives, readable_archive, readable_archives
from archive.api.exports import download
from archive.api.serializers import (
    ArchiveFilter,
    ArchiveSearchQuery,
    ArchiveSearchSerializer,
    ArchiveSerializer,
    ProfileChoice,
    RecoveredSerializer,
)
from archive.cases.own_archives import search_archives
from archive.deletion import delete_archive
from archive.exports.journal import export_journal
from archive.imports.zip_members import check_import_size
from archive.models import Archive
from archive.moves.preview import message_page
from archive.moves.recovery import recover_conversation
from archive.services import archive_conversation, download_archive, restore_archive
from chat.api.base import UPLOAD, AnyAccept, ChatViewSet
from chat.api.serializers.conversations import MessageSerializer
from chat.conversations.readers import seen_by
from chat.index.terms import fold
from chat.search import sources
from profiles.tenants.errors import invalid

NDJSON, ZSTD = "application/x-ndjson", "application/zstd"


class ArchiveViewSet(ChatViewSet):
    serializer_class = ArchiveSerializer
    queryset = Archive.objects.none()

    def get_queryset(self) -> QuerySet[Archive]:
        return own_archives(self.actor).defer("spans")

    def archive(self) -> Archive:
        return readable_archive(actor=self.actor, archive_id=self.object_id)

    def as_seen(self, archive: Archive) -> Archive:
        archive.conversation = seen_by(self.actor.principal.id, archive.conversation)(archive.conversation)
        if archive.owner_id != self.actor.principal.id:
            archive.reason = ""  # An admin wrote it for the owner.
        return archive

    @extend_schema(parameters=[ArchiveFilter])
    def list(self, request: Request) -> Response:
        """Those that hold their conversation, or are moving it, unless another `status` is asked for."""
        query = ArchiveFilter(data=request.query_params)
        query.is_valid(raise_exception=True)
        wanted = query.validated_data
        archives = self.get_queryset()
        named = {name: wanted[name] for name in ("conversation", "session_id") if wanted.get(name)}
        if named and not wanted.get("title"):
            archives = readable_archives(self.actor).defer("spans")
        archives = archives.filter(
            status__in=[wanted["status"]] if wanted.get("status") else Archive.CURRENT, **named
        )
        for word in fold(wanted.get("title", "")).split():
            archives = archives.filter(folded_title__contains=word)
        return self.page_as_seen(archives, ArchiveSerializer(), self.as_seen)

    @extend_schema(parameters=[ArchiveSearchQuery], responses=ArchiveSearchSerializer)
    @action(detail=False)
    def search(self, request: Request) -> Response:
        """Reads your archives, newest first and some at a time, and gives one match for each that has any."""
        asked = self.parse_query(ArchiveSearchQuery)
        size = self.paginator.get_page_size(request)  # type: ignore[union-attr]
        found = search_archives(actor=self.actor, query=asked["q"], after=asked.get("cursor"), size=size)
        following = replace_query_param(request.build_absolute_uri(), "cursor", str(found.last_id))
        page = vars(found) | {"results": found.matches, "next": following if found.remaining else None}
        return Response(ArchiveSearchSerializer(page).data)

    def retrieve(self, request: Request, id: str) -> Response:
        return Response(ArchiveSerializer(self.as_seen(self.archive())).data)

    def destroy(self, request: Request, id: str) -> Response:
        """Deletes the archived conversation for good."""
        delete_archive(actor=self.actor, archive_id=self.object_id)
        return Response(status=204)

    @extend_schema(responses=MessageSerializer(many=True))
    @action(detail=True)
    def messages(self, request: Request, id: str) -> Response:
        """The path to the head, newest first, read from the file."""
        archive = self.archive()
        cursor = request.query_params.get("cursor", "").strip()
        if cursor and not (cursor.isdecimal() and len(cursor) < 20):
            raise invalid("cursor", "This cursor is not one that the server gave out.")
        size = self.paginator.get_page_size(request)  # type: ignore[union-attr]
        page = message_page(archive, before=int(cursor) if cursor else None, size=size)
        sources.resolve(page, self.actor.principal.id)
        following = None
        if page and page[-1].parent_id:
            following = replace_query_param(request.build_absolute_uri(), "cursor", page[-1].seq)
        shown = map(seen_by(self.actor.principal.id, archive.conversation), page)
        return Response(
            {"results": list(map(MessageSerializer().to_representation, shown)), "next": following}
        )

    @extend_schema(responses={(200, ZSTD): OpenApiTypes.BINARY})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def download(self, request: Request, id: str) -> FileResponse:
        """The `.json.zst`, once it has been checked against its checksum."""
        archive, file = download_archive(actor=self.actor, archive_id=self.object_id)
        name = slugify(archive.conversation.title, allow_unicode=True)[:60] or str(archive.conversation_id)
        return download(file, f"{name}.json.zst", ZSTD)

    @extend_schema(request=ProfileChoice, responses={202: ArchiveSerializer})
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, id: str) -> Response:
        """The conversation comes back under its old id, and is listed once it is whole."""
        archive = restore_archive(actor=self.actor, archive_id=self.object_id, **self.parse(ProfileChoice))
        return Response(ArchiveSerializer(archive).data, status=202)


class ConversationMoves(ChatViewSet):
    @extend_schema(request=None, responses={202: ArchiveSerializer})
    @action(detail=True, methods=["post"])
    def archive(self, request: Request, id: str) -> Response:
        """Takes the conversation out of the list and the search index, and stores it as a file."""
        archive = archive_conversation(actor=self.actor, conversation_id=self.object_id)
        return Response(ArchiveSerializer(archive).data, status=202)

    @extend_schema(responses={(200, NDJSON): OpenApiTypes.STR})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def journal(self, request: Request, id: str) -> FileResponse:
        """All of the conversation as NDJSON, from which `recover` rebuilds it."""
        file = export_journal(actor=self.actor, conversation_id=self.object_id)
        return download(file, f"{self.object_id}.ndjson", NDJSON)

    @extend_schema(
        request={NDJSON: OpenApiTypes.BINARY, "multipart/form-data": UPLOAD},
        responses={201: RecoveredSerializer},
        parameters=[OpenApiParameter("profile", OpenApiTypes.UUID, description="Replaces the file's own.")],
    )
    @action(detail=False, methods=["post"], parser_classes=[parsers.MultiPartParser])
    def recover(self, request: Request) -> Response:
        """Makes a new conversation from a journal or an archive: the body itself, or its part `file`."""
        choice = ProfileChoice(data=request.query_params)
        choice.is_valid(raise_exception=True)
        multipart = request.content_type.lower().startswith("multipart/")
        file = cast(IO[bytes], self.uploaded_file().file) if multipart else self.raw_body()
        check_import_size(file.seek(0, io.SEEK_END))
        recovered = recover_conversation(actor=self.actor, file=file, **choice.validated_data)
        return Response(RecoveredSerializer(recovered.conversation, context=vars(recovered)).data, status=201)
