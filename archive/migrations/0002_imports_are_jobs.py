"""Gives each import that has not ended a job, which goes on where the import's own lease left off."""

from typing import Any

from django.db import migrations
from django.utils import timezone


def add_jobs(apps: Any, schema_editor: Any) -> None:
    using = schema_editor.connection.alias
    for record in apps.get_model("archive", "Import").objects.using(using).exclude(file=""):
        apps.get_model("chat", "Job").objects.using(using).create(
            tenant_id=record.tenant_id,
            kind="import",
            subject_id=record.id,
            principal_id=record.owner_id,
            due_at=timezone.now(),
            created_at=record.created_at,
        )


class Migration(migrations.Migration):
    dependencies = [("archive", "0001_initial"), ("chat", "0003_calls_jobs_and_shares")]

    operations = [
        migrations.RemoveField(model_name="import", name="attempts"),
        migrations.RemoveField(model_name="import", name="due_at"),
        migrations.RemoveField(model_name="import", name="lease"),
        migrations.RunPython(add_jobs),
    ]
