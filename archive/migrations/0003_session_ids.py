from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import OuterRef, Subquery


def fill(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    conversation = apps.get_model("chat.Conversation")._base_manager.filter(pk=OuterRef("conversation_id"))
    archives = apps.get_model("archive.Archive")._base_manager.using(editor.connection.alias)
    archives.update(session_id=Subquery(conversation.values("session_id")))


class Migration(migrations.Migration):
    dependencies = [
        ("archive", "0002_imports_are_jobs"),
    ]

    operations = [
        migrations.AddField(
            model_name="archive",
            name="session_id",
            field=models.CharField(blank=True, db_index=True, max_length=200),
        ),
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
