"""Measures what tenants store. It reads all of their content, so keep it off a member's requests."""

from collections import Counter
from collections.abc import Collection
from functools import reduce
from operator import add
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models import Func, QuerySet, Sum
from django.db.models.functions import Coalesce

from archive.models import Archive
from chat.conversations.inventory import CONTENT
from chat.models import Blob
from profiles.tenants.scoping import all_tenants


class _ByteLength(Func):
    template = "OCTET_LENGTH(CAST(%(expressions)s AS text))::bigint"
    output_field = models.BigIntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="LENGTH(CAST(%(expressions)s AS BLOB))")


def stored_bytes(tenant_id: UUID) -> int:
    """The size of a tenant's files, archives and text. It needs no scope."""
    return stored_bytes_by_tenant([tenant_id])[tenant_id]


def stored_bytes_by_tenant(tenant_ids: Collection[UUID] | None = None) -> Counter[UUID]:
    """`stored_bytes` of these tenants, or of all, with one pass over each table."""
    return file_bytes(tenant_ids) + archive_and_text_bytes(tenant_ids)


def file_bytes(tenant_ids: Collection[UUID] | None) -> Counter[UUID]:
    """Uploads and the text that was read from them, each content once."""
    with all_tenants():
        return _sums(Blob.objects.all(), "size", tenant_ids)


def archive_and_text_bytes(tenant_ids: Collection[UUID] | None) -> Counter[UUID]:
    """Archives as they are compressed, and in UTF-8 all the text that the inventory lists as content."""
    with all_tenants():
        sums = _sums(Archive.objects.exclude(file=""), "size", tenant_ids)
        for model, content in CONTENT.items():
            texts = [name for name in content.fields if not model._meta.get_field(name).is_relation]
            if lengths := [Coalesce(_ByteLength(name), 0) for name in texts]:
                sums += _sums(model._default_manager.all(), reduce(add, lengths), tenant_ids)
    return sums


def _sums(rows: QuerySet[Any], size: Any, tenant_ids: Collection[UUID] | None) -> Counter[UUID]:
    if tenant_ids is not None:
        rows = rows.filter(tenant_id__in=tenant_ids)
    return Counter(dict(rows.order_by().values_list("tenant_id").annotate(sum_of_sizes=Sum(size))))
