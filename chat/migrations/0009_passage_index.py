"""Pieces become passages, which can be ranked. They keep their terms, so search works from the start.

Each conversation's source gets an empty version, and the running server then indexes it again.
"""

import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

FILL = [
    """INSERT INTO chat_source (id, tenant_id, scope, kind, conversation_id, version,
        passages, first_passage, last_passage, embedded_with, embed_from)
    SELECT conversation_id, tenant_id, owner_id, 'conversation', conversation_id, '',
        count(*), min(id), max(id), '', 0
    FROM chat_piece GROUP BY conversation_id, tenant_id, owner_id""",
    """INSERT INTO chat_passage (id, tenant_id, scope, source_id, message_id, seq,
        start, "end", said_at, asks, stems, terms)
    SELECT id, tenant_id, owner_id, conversation_id, message_id,
        COALESCE((SELECT seq FROM chat_message WHERE chat_message.id = message_id), 0),
        start, start, said_at, false, '', terms
    FROM chat_piece""",
]
# SQLite's index is a table of its own, which knows the rows by the ids that they keep.
GIN = [
    "SELECT setval(pg_get_serial_sequence('chat_passage', 'id'), max(id)) FROM chat_passage",
    "SET CONSTRAINTS ALL IMMEDIATE",
    "DROP INDEX chat_terms",
    # Short pending lists: the message that fills one waits while it is emptied, and each lookup scans it.
    "CREATE INDEX chat_terms ON chat_passage USING gin (chat_tagged(scope, terms)) WITH (gin_pending_list_limit = 256)",
    "CREATE INDEX chat_stems ON chat_passage USING gin (chat_tagged(scope, stems)) WITH (gin_pending_list_limit = 64)",
    # Statistics would keep samples of the text.
    "ALTER INDEX chat_terms ALTER COLUMN 1 SET STATISTICS 0",
    "ALTER INDEX chat_stems ALTER COLUMN 1 SET STATISTICS 0",
    "ALTER TABLE chat_passage ALTER COLUMN terms SET STATISTICS 0",
    "ALTER TABLE chat_passage ALTER COLUMN stems SET STATISTICS 0",
]


def carry_over(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in FILL + (GIN if editor.connection.vendor == "postgresql" else []):
        editor.execute(statement, None)


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0008_rules"),
        ("profiles", "0002_protocols_and_kinds"),
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Passage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("scope", models.UUIDField()),
                ("seq", models.PositiveBigIntegerField(default=0)),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField(default=0)),
                ("said_at", models.DateTimeField()),
                ("asks", models.BooleanField(default=False)),
                ("stems", models.TextField(default="")),
                ("terms", models.TextField()),
                (
                    "message",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="chat.message",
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
            name="MemorySettings",
            fields=[
                (
                    "principal",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="tenants.principal",
                    ),
                ),
                ("memory", models.CharField(default="conversation", max_length=16)),
                ("embedding_url", models.TextField(blank=True)),
                ("embedding_error", models.TextField(blank=True)),
                ("embedding_failures", models.PositiveIntegerField(default=0)),
                ("embed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "embedding_profile",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="profiles.profile",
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
            name="Vector",
            fields=[
                (
                    "passage",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="vector",
                        serialize=False,
                        to="chat.passage",
                    ),
                ),
                ("values", models.BinaryField()),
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
            name="Source",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("scope", models.UUIDField()),
                (
                    "kind",
                    models.CharField(
                        choices=[("conversation", "Conversation"), ("archive", "Archive")], max_length=16
                    ),
                ),
                ("version", models.CharField(max_length=32)),
                ("passages", models.BigIntegerField(default=0)),
                ("first_passage", models.BigIntegerField(null=True)),
                ("last_passage", models.BigIntegerField(null=True)),
                ("embedded_with", models.CharField(blank=True, max_length=32)),
                ("embed_from", models.BigIntegerField(default=0, null=True)),
                (
                    "conversation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="chat.conversation",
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
            name="Sketch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("scope", models.UUIDField(db_index=True)),
                ("embedded_with", models.CharField(max_length=32)),
                ("passage_ids", models.BinaryField()),
                ("signs", models.BinaryField()),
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
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING, related_name="+", to="chat.source"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="passage",
            name="source",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="chat.source",
            ),
        ),
        migrations.CreateModel(
            name="Backlog",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("first_seq", models.PositiveBigIntegerField()),
                ("last_seq", models.PositiveBigIntegerField()),
                ("start", models.PositiveIntegerField(default=0)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("due_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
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
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING, related_name="+", to="chat.source"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddIndex(
            model_name="source",
            index=models.Index(fields=["scope"], name="source_scope"),
        ),
        migrations.AddIndex(
            model_name="source",
            index=models.Index(fields=["kind", "version"], name="source_version"),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(fields=["source", "seq", "start"], name="passage_place"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("memory", "personal")),
                fields=["owner", "status"],
                name="conversation_personal",
            ),
        ),
        migrations.RunPython(carry_over),
        migrations.DeleteModel(
            name="Piece",
        ),
    ]
