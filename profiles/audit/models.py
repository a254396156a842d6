import uuid
from typing import Any, ClassVar, NoReturn, Self

from django.db import models
from django.utils import timezone
from django_scopes import ScopedManager


class AppendOnlyError(RuntimeError):
    """Something tried to change or remove an audit row."""


class AppendOnlyQuerySet(models.QuerySet["Entry"]):
    def update(self, **kwargs: Any) -> NoReturn:
        raise AppendOnlyError

    def delete(self) -> NoReturn:
        raise AppendOnlyError


class Entry(models.Model):
    """Holds plain ids, so that it outlives what it describes, and never any message text or secret."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    tenant_id = models.UUIDField()
    seq = models.PositiveBigIntegerField("number")
    version = models.PositiveSmallIntegerField()
    created_at = models.DateTimeField("time", default=timezone.now)
    actor_id = models.UUIDField(null=True)
    actor = models.TextField()
    address = models.TextField(blank=True)
    action = models.CharField(max_length=64)
    object_type = models.CharField(max_length=64)
    object_id = models.TextField()
    reason = models.TextField(blank=True)
    # JSON kept as text: jsonb would reorder it, and the hash covers these bytes.
    details = models.TextField()
    hash = models.CharField(max_length=64)

    objects: ClassVar[models.Manager[Self]] = ScopedManager(
        tenant="tenant_id", _manager_class=models.Manager.from_queryset(AppendOnlyQuerySet)
    )

    class Meta:
        verbose_name_plural = "audit log"
        verbose_name = "audit entry"
        constraints = [models.UniqueConstraint(fields=["tenant_id", "seq"], name="audit_entry_numbered")]
        indexes = [
            models.Index(fields=["object_id"], name="audit_entry_object"),
            models.Index(fields=["tenant_id", "action", "created_at"], name="audit_entry_action"),
        ]

    def __str__(self) -> str:
        return f"{self.seq}: {self.action}"

    def save(self, **kwargs: Any) -> None:
        if not self._state.adding:
            raise AppendOnlyError
        super().save(**kwargs | {"force_insert": True})

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise AppendOnlyError


class Chain(models.Model):
    """The end of one tenant's chain. Writers lock it, and it shows when the last rows are missing."""

    tenant_id = models.UUIDField(primary_key=True)
    seq = models.PositiveBigIntegerField(default=0)
    hash = models.CharField(max_length=64, default="")

    objects: ClassVar[models.Manager[Self]] = ScopedManager(tenant="tenant_id")
