"""Copies each file to the storage, reads it back, and only then takes it out of its row.

Each file has a transaction of its own, so a run that is killed goes on where it was.
"""

import base64
import hashlib
from contextlib import suppress
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import storages
from django.core.management import CommandError
from django.db import migrations, transaction


def move_files(apps: Any, schema_editor: Any) -> None:
    using = schema_editor.connection.alias
    blobs, parts = (apps.get_model("chat", name).objects.using(using) for name in ("Blob", "AttachmentPart"))

    def store(tenant_id: Any, data: Any) -> Any:
        sha256 = hashlib.sha256(data).hexdigest()
        known = {"tenant_id": tenant_id, "sha256": sha256, "state": "stored"}
        if blob := blobs.filter(**known).first():
            return blob
        # The same name in every run, so that a run that was killed leaves no orphan.
        name = f"{tenant_id}/files/{sha256}.0"
        write(name, data)
        return blobs.create(**known, size=len(data), file=name)

    for model in ("Attachment", "ProjectFile"):
        rows = apps.get_model("chat", model).objects.using(using)
        for id in list(rows.filter(extracted=None).values_list("pk", flat=True)):
            row, own_parts = rows.get(pk=id), parts.filter(attachment_id=id)
            changes = {"text": "", "extracted": store(row.tenant_id, row.text.encode())}
            if model == "Attachment":
                data = b"".join(map(decoded, own_parts.order_by("number").values_list("data", flat=True)))
                # Parts are missing if its conversation was half way through a move, which then goes on.
                if len(data) == row.size:
                    changes["original"] = store(row.tenant_id, data)
            with transaction.atomic(using=using):
                rows.filter(pk=id).update(**changes)
                own_parts.only("pk").delete()


def decoded(part: Any) -> Any:
    with suppress(ValueError):
        return base64.b64decode(part)
    return b""


def write(name: Any, data: Any) -> None:
    storage = storages["archives"]
    try:
        storage.delete(name)
        saved = storage.save(name, ContentFile(data))
        with storage.open(name) as file:
            if (saved, file.read()) != (name, data):
                raise OSError(f"{name} was not read back as it was written")
    except Exception as error:
        raise CommandError(
            f"The upgrade cannot move attached files to the archive storage: {error}. "
            "Nothing is lost. Once that is put right, start again."
        ) from None


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("chat", "0005_blobs")]

    operations = [migrations.RunPython(move_files)]
