"""Drops the table and the columns that the step before has emptied."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("chat", "0006_files_to_storage")]

    operations = [
        # First, so that a row which was added since that step stops the upgrade before anything is dropped.
        *(
            migrations.AlterField(
                model_name=model,
                name="extracted",
                field=models.ForeignKey(on_delete=models.PROTECT, related_name="+", to="chat.blob"),
            )
            for model in ("attachment", "projectfile")
        ),
        migrations.RemoveField(model_name="attachment", name="text"),
        migrations.RemoveField(model_name="projectfile", name="text"),
        migrations.DeleteModel(name="AttachmentPart"),
    ]
