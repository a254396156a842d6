import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0017_working_together"),
        ("tenants", "0004_service_limits_and_webhook_tokens"),
    ]

    operations = [
        migrations.AlterField(
            model_name="source",
            name="kind",
            field=models.CharField(
                choices=[
                    ("conversation", "Conversation"),
                    ("archive", "Archive"),
                    ("attachments", "Attachments"),
                    ("project", "Project"),
                ],
                max_length=16,
            ),
        ),
        migrations.CreateModel(
            name="IndexedFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("blob_id", models.UUIDField()),
                ("name", models.CharField(max_length=200)),
                ("uploaded_at", models.DateTimeField()),
                ("version", models.CharField(db_index=True, max_length=32)),
                ("indexed_to", models.PositiveIntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("failures", models.PositiveIntegerField(default=0)),
                (
                    "project_file",
                    models.OneToOneField(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="chat.projectfile",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="chat.source",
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
        ),
        migrations.CreateModel(
            name="FileText",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("place", models.CharField(blank=True, max_length=100)),
                ("columns", models.TextField(blank=True)),
                ("text", models.TextField()),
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
                (
                    "file",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="chat.indexedfile",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="indexedfile",
            index=models.Index(fields=["source", "blob_id"], name="indexed_file_text"),
        ),
        migrations.AddIndex(
            model_name="indexedfile",
            index=models.Index(fields=["source", "due_at"], name="indexed_file_waiting"),
        ),
        migrations.AddIndex(
            model_name="indexedfile",
            index=models.Index(fields=["due_at"], name="indexed_file_due"),
        ),
        migrations.AddIndex(
            model_name="filetext",
            index=models.Index(fields=["file", "start"], name="file_text_place"),
        ),
    ]
