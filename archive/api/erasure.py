from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from archive.erasure import services
from archive.erasure.models import Erasure
from archive.erasure.preview import preview
from profiles.api.base import ActorViewSet
from profiles.tenants.scopes import Scope


class EraseSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=500, help_text="It stays in the audit log for good.")


class ErasureSerializer(serializers.Serializer[Erasure]):
    member = serializers.UUIDField(source="member_id")
    status = serializers.CharField(help_text="`requested`, `running`, `stopped` or `done`.")
    requested_by = serializers.UUIDField(source="requested_by_id")
    approved_by = serializers.UUIDField(source="approved_by_id", allow_null=True)
    needs_compaction = serializers.BooleanField(help_text="The operator has yet to run `xsession compact`.")
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)


class ErasureCountSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    count = serializers.IntegerField()


class ErasureNoteSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()


class ErasurePreviewSerializer(serializers.Serializer[Any]):
    member = serializers.UUIDField()
    erasure = ErasureSerializer(allow_null=True, help_text="Null until someone asks for it.")
    failures = serializers.IntegerField(help_text="How often in a row its job has failed.")
    removes = ErasureCountSerializer(many=True, help_text="What is still there.")
    affects_others = ErasureNoteSerializer(many=True)
    stops = ErasureNoteSerializer(many=True, help_text="Empty if the caller can start it now.")
    remains = ErasureNoteSerializer(many=True)


class ErasureViewSet(ActorViewSet):
    read_scope = Scope.AUDIT_READ
    write_scope = Scope.TENANT_WRITE
    serializer_class = ErasurePreviewSerializer

    def retrieve(self, request: Request, id: str) -> Response:
        """Shows what an erasure would remove, what stops it and what would remain; or how far it has come."""
        member = services.access_erasable(actor=self.actor, member_id=self.object_id)
        return Response(ErasurePreviewSerializer(preview(actor=self.actor, member=member)).data)

    @extend_schema(request=EraseSerializer, responses={202: ErasureSerializer})
    def create(self, request: Request, id: str) -> Response:
        """Erases a present or former member for good. Their access ends at once, and a job does the rest."""
        reason = self.parse(EraseSerializer)["reason"]
        erasure = services.erase_member(actor=self.actor, member_id=self.object_id, reason=reason)
        return Response(ErasureSerializer(erasure).data, status=202)

    def destroy(self, request: Request, id: str) -> Response:
        """Withdraws or turns down a request that waits for a second admin."""
        services.decline_erasure(actor=self.actor, member_id=self.object_id)
        return Response(status=204)
