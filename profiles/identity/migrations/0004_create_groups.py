from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("identity", "0003_origins_from_the_audit_log")]

    operations = [
        # Off for the providers that exist: their admins never chose to show the claim's values to members.
        migrations.AddField(
            model_name="signinprovider", name="create_groups", field=models.BooleanField(default=False)
        ),
        migrations.AlterField(
            model_name="signinprovider", name="create_groups", field=models.BooleanField(default=True)
        ),
    ]
