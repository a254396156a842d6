"""`pytest` tests the one-process mode, and `pytest --scaled-out` the same on PostgreSQL and Redis."""

import gc
import os
import shutil
import tempfile

import django
import pytest

from tests.support import needs
from tests.support.migrated import migrated_folder
from tests.support.model import ScriptedModel
from tests.support.schedule import slow_tests_first
from tests.support.services import Postgres
from tests.support.stack import Stack, clean_environment, new_key

POSTGRES = pytest.StashKey()
SERVERS = ("initdb", "postgres", "redis-server")
MODE_DEPENDENT = {"db", "transactional_db", "new_stack", "stack"}


def pytest_addoption(parser):
    parser.addoption(
        "--scaled-out", action="store_true", help="run on PostgreSQL, Redis and `xsession worker`"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    gc.set_threshold(20_000)
    Stack.forks = True
    for name in os.environ.keys() - clean_environment().keys():
        del os.environ[name]
    data = tempfile.mkdtemp(prefix="xsession-test-")
    config.add_cleanup(lambda: shutil.rmtree(data))
    os.environ.update(
        DJANGO_SETTINGS_MODULE="xsession.settings", XSESSION_DATA_DIR=data, XSESSION_ENCRYPTION_KEYS=new_key()
    )
    if config.option.scaled_out and all(map(needs.find, SERVERS)):
        config.stash[POSTGRES] = postgres = Postgres()
        config.add_cleanup(postgres.close)
        os.environ["DATABASE_URL"] = postgres.url()
    from django.conf import settings

    settings.PASSWORD_HASHERS.insert(0, "django.contrib.auth.hashers.MD5PasswordHasher")
    settings.WHITENOISE_AUTOREFRESH = True
    settings.DATABASES["default"]["TEST"] = (
        {} if POSTGRES in config.stash else {"NAME": f"{data}/test.sqlite3"}
    )
    # A parallel run's processes inherit this environment, and each must load settings of its own.
    del os.environ["DJANGO_SETTINGS_MODULE"]
    django.setup()


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.option.scaled_out:
        items[:] = [
            item
            for item in items
            if (
                MODE_DEPENDENT & set(item.fixturenames)
                or item.get_closest_marker("django_db")
                or item.get_closest_marker("both_modes")
                or item.get_closest_marker("scaled_out")
            )
            and not item.get_closest_marker("one_process")
        ]
    else:
        items[:] = [item for item in items if not item.get_closest_marker("scaled_out")]
    if hasattr(config, "workerinput"):
        items[:] = slow_tests_first(items, config.workerinput["workercount"])


def pytest_runtest_setup(item):
    if item.config.option.scaled_out:
        for program in SERVERS:
            needs.need(program)


def pytest_sessionfinish():
    from chat import calls, runtime

    if calls.session.cache_info().currsize:
        runtime.submit(calls.close()).result(60)


@pytest.fixture
def team(db):
    """An owner, admin, auditor, member and teammate in one tenant, and an outsider in another."""
    from django.core.cache import cache

    from tests.support.team import Team

    cache.clear()
    return Team()


@pytest.fixture(scope="session")
def postgres(pytestconfig):
    return pytestconfig.stash.get(POSTGRES, None)


@pytest.fixture(scope="session")
def django_db_keepdb(postgres):
    return not postgres


@pytest.fixture(scope="session")
def migrated(tmp_path_factory, postgres):
    """A data folder, and on PostgreSQL the name of a database, that were migrated once."""
    if not postgres:
        return migrated_folder(), None
    name = postgres.new_database()
    template = Stack(tmp_path_factory.mktemp("template"), database_url=postgres.url(name))
    ran = template.run("migrate")
    template.close()
    assert ran.returncode == 0, ran.stderr
    return template.data, name


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings, migrated):
    """The tests in process start from a copy of the migrated database."""
    from django.conf import settings

    (data, name), test = migrated, settings.DATABASES["default"]["TEST"]
    if name:
        test["TEMPLATE"] = name
    else:
        shutil.copy(data / "xsession.sqlite3", test["NAME"])


@pytest.fixture(scope="session")
def build_stack(tmp_path_factory, postgres, migrated):
    """Makes stacks from copies of the migrated database."""
    data, name = migrated

    def build(**settings):
        url = postgres and postgres.url(postgres.new_database(template=name))
        stack = Stack(tmp_path_factory.mktemp("stack"), database_url=url, **settings)
        shutil.copytree(data, stack.data)
        return stack

    return build


@pytest.fixture
def new_stack(build_stack):
    """`new_stack(**environment).start()` is a product of the test's own, to crash or to configure."""
    made = []

    def build(**settings):
        made.append(build_stack(**settings))
        return made[-1]

    yield build
    for stack in made:
        print(stack.log())
        stack.close()


@pytest.fixture(scope="session")
def shared_stack(build_stack):
    stack = build_stack()
    try:
        yield stack.start()
    finally:
        stack.close()


@pytest.fixture
def stack(shared_stack):
    """A running product that tests share, each in tenants of its own. It must log no traceback."""
    seen = len(shared_stack.log())
    yield shared_stack
    assert "Traceback" not in shared_stack.log()[seen:], shared_stack.log()[seen:]


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
def api(stack, model):
    """The owner of a new tenant on the shared product, with a profile for the scripted model."""
    client = stack.client()
    client.profile(model)
    return client
