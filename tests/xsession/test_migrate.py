from contextlib import closing

import pytest

from tests.support.stack import Stack

MADE = """
from django.db import connection
schema = connection.cursor().execute("SELECT name, sql FROM sqlite_master ORDER BY name").fetchall()
result = [*schema, *Permission.objects.values_list("content_type__model", "codename")]
"""


@pytest.mark.one_process
@pytest.mark.slow
def test_models_built_on_demand_give_the_database_that_django_makes(new_stack, tmp_path):
    with closing(Stack(tmp_path)) as plain:
        # In an empty database this option fakes nothing, and Django builds every model as usual.
        assert plain.run("migrate", "--fake-initial").returncode == 0
        assert new_stack().python(MADE) == plain.python(MADE)
