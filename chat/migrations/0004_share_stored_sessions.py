"""A session used to be open to any member who knew its id. Each is now shared with those who used it."""

import json
from collections import defaultdict
from typing import Any
from uuid import UUID

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def share_with_users(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    def rows(label: str) -> Any:
        return apps.get_model(label)._base_manager.using(editor.connection.alias)

    sessions = {
        session.id: session for session in rows("chat.LogicalSession").only("tenant", "key", "creator")
    }
    by_key = {(session.tenant_id, session.key): session.id for session in sessions.values()}
    users = set(rows("chat.SessionReport").values_list("session_id", "author_id"))
    ids_of: defaultdict[UUID, set[str]] = defaultdict(set)
    attached = rows("chat.Conversation").exclude(session_id="")
    for id, tenant_id, owner_id, key in attached.values_list(
        "id", "tenant_id", "owner_id", "session_id"
    ).iterator():
        users.add((by_key.get((tenant_id, key)), owner_id))
        ids_of[id].add(key)
    # The audit log also knows who changed one, and who was attached and is no longer.
    logged = rows("audit.Entry").filter(action__in=["session.changed", "session.attached"])
    for action, actor_id, object_id, details in logged.values_list(
        "action", "actor_id", "object_id", "details"
    ).iterator():
        session_id = UUID(object_id if action == "session.changed" else json.loads(details)["session"])
        users.add((session_id, actor_id))
        if action == "session.attached" and session_id in sessions:
            ids_of[UUID(object_id)].add(sessions[session_id].key)

    share = apps.get_model("chat.Share")
    rows("chat.Share").bulk_create(
        (
            share(tenant_id=sessions[id].tenant_id, session_id=id, principal_id=user, access="write")
            for id, user in users
            if id in sessions and user and user != sessions[id].creator_id
        ),
        batch_size=500,
    )
    for id, keys in ids_of.items():
        rows("chat.Conversation").filter(pk=id).update(known_session_ids=sorted(keys))


class Migration(migrations.Migration):
    dependencies = [("chat", "0003_calls_jobs_and_shares"), ("audit", "0001_initial")]
    operations = [migrations.RunPython(share_with_users, migrations.RunPython.noop)]
