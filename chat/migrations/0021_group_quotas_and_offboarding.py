import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0020_storage_count"),
        ("tenants", "0006_address_changes"),
    ]

    operations = [
        migrations.AddField(
            model_name="quota",
            name="group",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tenants.group"
            ),
        ),
        migrations.AlterField(
            model_name="notification",
            name="kind",
            field=models.CharField(
                choices=[
                    ("tool_call.waiting", "Call Waiting"),
                    ("share.created", "Shared"),
                    ("conversation.offered", "Offered"),
                    ("offboarding.handed_over", "Handed Over"),
                    ("offboarding.requested", "Handover Requested"),
                    ("deletion.requested", "Deletion Requested"),
                    ("deletion.decided", "Deletion Decided"),
                    ("review.queued", "Review Queued"),
                    ("quota.low", "Quota"),
                    ("job.failed", "Job Failed"),
                    ("webhook.failing", "Webhook Failing"),
                ],
                max_length=32,
            ),
        ),
    ]
