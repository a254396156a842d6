"""Authors, offers, and each conversation's session as a row.

A session that is shared already goes on giving no access to conversations.
"""

from typing import Any

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import OuterRef, Q, Subquery
from django.db.models.functions import Coalesce


def fill(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("chat", name)._base_manager.using(editor.connection.alias)

    own = rows("LogicalSession").filter(key=OuterRef("session_id"), creator=OuterRef("owner"))
    shared = rows("Share").filter(
        Q(principal=OuterRef("owner")) | Q(principal=None),
        tenant=OuterRef("tenant"),
        session__key=OuterRef("session_id"),
    )
    first_shared = shared.order_by("created_at", "pk").values("session")[:1]
    rows("Conversation").exclude(session_id="").update(
        logical_session=Coalesce(Subquery(own.values("pk")), Subquery(first_shared))
    )

    conversation = rows("Conversation").filter(pk=OuterRef("conversation_id"))
    attached = rows("Conversation").exclude(logical_session=None).values("pk")
    rows("ModelCall").filter(conversation_id__in=attached).update(
        logical_session_id=Subquery(conversation.values("logical_session"))
    )
    rows("Message").filter(role="user").update(author_id=Subquery(conversation.values("owner")))


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0016_ratings"),
        ("tenants", "0003_rules"),
    ]

    operations = [
        migrations.AddField(
            model_name="conversation",
            name="logical_session",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="chat.logicalsession",
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="offered_to",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="tenants.principal",
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="several_authors",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="message",
            name="author_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="message",
            name="author_name",
            field=models.CharField(blank=True, max_length=254),
        ),
        migrations.AddField(
            model_name="modelcall",
            name="logical_session_id",
            field=models.UUIDField(db_index=True, null=True),
        ),
        migrations.AddField(
            model_name="share",
            name="conversations",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="share", name="conversations", field=models.BooleanField(default=True)
        ),
        migrations.AddField(
            model_name="toolrun",
            name="decided_by",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="toolrun",
            name="started_by",
            field=models.UUIDField(null=True),
        ),
        migrations.AddIndex(
            model_name="toolrun",
            index=models.Index(
                condition=models.Q(("status", "awaiting_approval")),
                fields=["tenant", "-created_at"],
                name="tool_run_waiting",
            ),
        ),
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
