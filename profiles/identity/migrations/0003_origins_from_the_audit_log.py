"""Fills in who made the stored tokens, services, providers and recent links. Only the audit log knows."""

import json
from datetime import timedelta
from typing import Any

from django.db import migrations
from django.utils import timezone


def fill(apps: Any, schema_editor: Any) -> None:
    def rows(name: Any) -> Any:
        return apps.get_model(name).objects.using(schema_editor.connection.alias)

    def entries(*actions: Any) -> Any:
        return rows("audit.Entry").filter(action__in=actions).order_by("seq")

    for entry in entries("token.created").filter(actor_id=None, actor="command line"):
        rows("tenants.Token").filter(pk=entry.object_id).update(by_operator=True)
    for entry in entries("service.created", "service.secret_renewed"):
        rows("tenants.Grant").filter(principal=entry.object_id).exclude(principal=entry.actor_id).update(
            secret_shown_to=entry.actor_id, made_with=json.loads(entry.details).get("via_token")
        )
    for entry in entries("invitation.created"):
        made_with = json.loads(entry.details).get("via_token")
        rows("tenants.Invitation").filter(pk=entry.object_id).update(made_with=made_with)
    for entry in entries("sso.configured"):
        rows("identity.SignInProvider").filter(pk=entry.object_id).update(configured_by=entry.actor_id)

    # A link that was used in the last seven days was made in the last fourteen.
    recent = entries("invitation.created", "member.password_link_made", "member.added", "member.password_set")
    issuers = {}
    for entry in recent.filter(created_at__gt=timezone.now() - timedelta(days=14)):
        kind = "password" if "password" in entry.action else "invitation"
        link = (entry.tenant_id, kind, json.loads(entry.details)["email"])
        if entry.action in ("invitation.created", "member.password_link_made"):
            issuers[link] = entry.actor_id
        elif (issuer := issuers.pop(link, None)) and entry.actor != "command line":
            rows("tenants.Sponsorship").create(
                tenant_id=entry.tenant_id,
                member_id=entry.object_id,
                sponsor_id=issuer,
                kind=kind,
                created_at=entry.created_at,
            )


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0001_initial"),
        ("identity", "0002_device_codes"),
        ("tenants", "0002_credential_origins"),
    ]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
