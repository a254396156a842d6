import uuid

import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Chain",
            fields=[
                ("tenant_id", models.UUIDField(primary_key=True, serialize=False)),
                ("seq", models.PositiveBigIntegerField(default=0)),
                ("hash", models.CharField(default="", max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("tenant_id", models.UUIDField()),
                ("seq", models.PositiveBigIntegerField(verbose_name="number")),
                ("version", models.PositiveSmallIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
                ("actor_id", models.UUIDField(null=True)),
                ("actor", models.TextField()),
                ("address", models.TextField(blank=True)),
                ("action", models.CharField(max_length=64)),
                ("object_type", models.CharField(max_length=64)),
                ("object_id", models.TextField()),
                ("reason", models.TextField(blank=True)),
                ("details", models.TextField()),
                ("hash", models.CharField(max_length=64)),
            ],
            options={
                "verbose_name": "audit entry",
                "verbose_name_plural": "audit log",
                "indexes": [
                    models.Index(fields=["object_id"], name="audit_entry_object"),
                    models.Index(fields=["tenant_id", "action", "created_at"], name="audit_entry_action"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("tenant_id", "seq"), name="audit_entry_numbered")
                ],
            },
        ),
    ]
