"""The inverted index over `chat_piece`, which each database spells in its own way."""

import string

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

# The terms are made in Python, so FTS5 is left to split at spaces only.
TOKENIZER = "ascii tokenchars '{}'".format(string.punctuation.replace("'", "''"))
CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE chat_terms USING fts5(terms, content='', detail=none, columnsize=0, tokenize='{}')".format(
            TOKENIZER.replace("'", "''")
        )
    ],
    "postgresql": [
        # PL/pgSQL is not inlined, so the high cost holds, and the planner prefers the index to a scan.
        """CREATE FUNCTION chat_tagged(owner uuid, terms text) RETURNS tsvector
        LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 100000 AS $$ BEGIN
            RETURN array_to_tsvector(string_to_array(
                ltrim(replace(rtrim(terms), ' ', ' ' || left(owner::text, 6))), ' '
            ));
        END $$""",
        # A short pending list, since the message that fills it waits while it is emptied.
        "CREATE INDEX chat_terms ON chat_piece USING gin (chat_tagged(owner_id, terms)) WITH (gin_pending_list_limit = 256)",
        # Statistics would keep samples of the text.
        "ALTER INDEX chat_terms ALTER COLUMN 1 SET STATISTICS 0",
        "ALTER TABLE chat_piece ALTER COLUMN terms SET STATISTICS 0",
    ],
}
DROP = {"sqlite": "DROP TABLE chat_terms", "postgresql": "DROP FUNCTION chat_tagged CASCADE"}


def create(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in CREATE[editor.connection.vendor]:
        editor.execute(statement, None)


def drop(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    editor.execute(DROP[editor.connection.vendor])


class Migration(migrations.Migration):
    dependencies = [("chat", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
