"""Lowers the planner's cost of the function behind PostgreSQL's search indexes.

It stays high enough to rule out a scan. The old one had every search compiled and run in parallel.
"""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def lower(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute("ALTER FUNCTION chat_tagged COST 2000 PARALLEL RESTRICTED")


class Migration(migrations.Migration):
    dependencies = [("chat", "0011_turn_retries")]
    operations = [migrations.RunPython(lower, migrations.RunPython.noop)]
