from typing import Any

from django.db import migrations, models


def forget_marks(apps: Any, schema_editor: Any) -> None:
    """The gateway makes them again from the messages, in the new form."""
    schema_editor.execute("DELETE FROM chat_mark")


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0009_passage_index"),
    ]

    operations = [
        migrations.RunPython(forget_marks, forget_marks),
        migrations.AddField(
            model_name="mark",
            name="depth",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="mark",
            name="message_digest",
            field=models.CharField(blank=True, max_length=32),
        ),
        migrations.AddIndex(
            model_name="mark",
            index=models.Index(fields=["message_digest", "conversation", "seq"], name="mark_of_message"),
        ),
    ]
