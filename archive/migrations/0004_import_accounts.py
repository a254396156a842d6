import uuid

import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def keep_place(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """Lets an import that is running go on after the conversations that it has counted."""
    imports = apps.get_model("archive.Import")._base_manager.using(editor.connection.alias)
    imports.filter(status="running").update(position=models.F("imported") + models.F("skipped"))


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0003_session_ids"),
        ("chat", "0016_ratings"),
        ("tenants", "0004_service_limits_and_webhook_tokens"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="arrived",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="import",
            name="extended",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="import",
            name="omitted",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="import",
            name="position",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.CreateModel(
            name="ImportLink",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("key", models.CharField(db_index=True, max_length=64)),
                ("head_id", models.UUIDField(null=True)),
                (
                    "conversation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="chat.conversation"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Omission",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("file_missing", "Files that the export names but does not hold"),
                            ("file_too_large", "Files above this server's limits"),
                            ("text_unread", "Files that are kept, but that a model cannot read"),
                            ("part", "Parts of messages that cannot be shown here"),
                            ("hidden", "Text that the product hid from you"),
                            ("setting", "Settings and records that were not taken over"),
                            ("file_unused", "Other files in the ZIP"),
                            ("problem", "Further problems"),
                        ],
                        max_length=32,
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("place", models.PositiveIntegerField()),
                ("name", models.TextField()),
                ("within", models.CharField(blank=True, max_length=200)),
                (
                    "conversation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="chat.conversation",
                    ),
                ),
                (
                    "record",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="archive.import",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenants.tenant",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["record", "number"], name="omission_number"),
                    models.Index(fields=["record", "place"], name="omission_place"),
                ],
            },
        ),
        migrations.RunPython(keep_place, migrations.RunPython.noop),
    ]
