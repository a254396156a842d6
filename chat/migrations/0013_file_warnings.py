from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("chat", "0012_index_function_cost")]

    operations = [
        migrations.AddField("attachment", "warnings", models.JSONField(default=list)),
        migrations.AddField("projectfile", "warnings", models.JSONField(default=list)),
    ]
