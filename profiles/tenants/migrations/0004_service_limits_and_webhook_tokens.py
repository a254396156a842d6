from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tenants", "0003_rules"),
    ]

    operations = [
        migrations.AddField("token", "made_webhook", models.BooleanField(default=False)),
        migrations.AddField(
            model_name="principal",
            name="turns_at_once",
            field=models.PositiveIntegerField(null=True),
        ),
    ]
