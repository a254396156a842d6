import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import profiles.sealed


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Profile",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=200)),
                ("base_url", models.CharField(max_length=2000)),
                ("model", models.CharField(max_length=200)),
                ("sealed_key", profiles.sealed.SealedField(blank=True, editable=False)),
                ("context_window", models.PositiveIntegerField(default=32768)),
                ("max_output_tokens", models.PositiveIntegerField(blank=True, null=True)),
                ("safety_reserve", models.PositiveIntegerField(blank=True, null=True)),
                ("observed_window", models.PositiveIntegerField(editable=False, null=True)),
                ("input_price", models.DecimalField(blank=True, decimal_places=6, max_digits=15, null=True)),
                ("output_price", models.DecimalField(blank=True, decimal_places=6, max_digits=15, null=True)),
                ("tools", models.BooleanField(default=True)),
                ("images", models.BooleanField(default=True)),
                ("temperature", models.FloatField(blank=True, null=True)),
                ("reasoning_effort", models.CharField(blank=True, max_length=32)),
                ("extra_fields", models.JSONField(blank=True, default=dict)),
                ("shared", models.BooleanField(default=False)),
                ("is_default", models.BooleanField(default=False)),
                ("quirks", models.JSONField(default=list, editable=False)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tenants.principal"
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
                "verbose_name": "model profile",
                "indexes": [models.Index(fields=["tenant", "shared"], name="profile_shared")],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("is_default", True)),
                        fields=("tenant",),
                        name="one_default_profile",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("is_default", False), ("shared", True), _connector="OR"),
                        name="default_profile_is_shared",
                    ),
                ],
            },
        ),
    ]
