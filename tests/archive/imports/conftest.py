import io

import pytest


@pytest.fixture
def start(team, files):
    from archive.imports.services import start_import

    with team.member.scope():
        yield lambda data: start_import(actor=team.member.actor, name="export", file=io.BytesIO(data))


@pytest.fixture
def member(team, files, settings):
    settings.XSESSION_REQUESTS_PER_MINUTE = 0
    return team.member
