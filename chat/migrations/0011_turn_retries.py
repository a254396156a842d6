from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("chat", "0010_marks_of_single_messages")]

    operations = [
        migrations.AddField(model_name="turn", name=name, field=models.UUIDField(null=True))
        for name in ("question_id", "previous_head_id", "usual_profile_id")
    ]
