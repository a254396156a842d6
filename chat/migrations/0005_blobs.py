"""The first of three steps that move files out of the database: the new tables and columns."""

import uuid
from typing import Any

import django.utils.timezone
from django.db import migrations, models


def public_row() -> Any:
    return [
        ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
        ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
        (
            "tenant",
            models.ForeignKey(
                db_index=False,
                editable=False,
                on_delete=models.PROTECT,
                related_name="+",
                to="tenants.tenant",
            ),
        ),
    ]


def pointer(**options: Any) -> Any:
    return models.ForeignKey(on_delete=models.PROTECT, related_name="+", to="chat.blob", **options)


class Migration(migrations.Migration):
    dependencies = [("chat", "0004_share_stored_sessions")]

    operations = [
        migrations.CreateModel(
            name="Blob",
            fields=[
                *public_row(),
                ("sha256", models.CharField(max_length=64)),
                ("size", models.PositiveBigIntegerField()),
                ("file", models.CharField(max_length=200)),
                (
                    "state",
                    models.CharField(
                        choices=[("writing", "Writing"), ("stored", "Stored"), ("removing", "Removing")],
                        default="writing",
                        max_length=16,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("state", "stored")),
                        fields=("sha256", "tenant"),
                        name="one_stored_blob",
                    )
                ]
            },
        ),
        migrations.CreateModel(name="BlobReservation", fields=[*public_row(), ("blob", pointer())]),
        *(
            migrations.AddField(model_name=model, name=name, field=pointer(null=True))
            for model in ("attachment", "projectfile")
            for name in ("original", "extracted")
        ),
    ]
