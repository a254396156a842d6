import copy

import pytest


@pytest.fixture
def files(settings, tmp_path):
    """The folder of an archive storage of the test's own."""
    chosen = copy.deepcopy(settings.STORAGES)
    chosen["archives"]["OPTIONS"]["location"] = tmp_path / "archives"
    settings.STORAGES = chosen
    return tmp_path / "archives"


@pytest.fixture
def chat(team, files, monkeypatch, settings):
    from profiles.tenants.scoping import all_tenants
    from tests.archive.sample import Chat

    settings.XSESSION_REQUESTS_PER_MINUTE = 0
    monkeypatch.setattr("archive.moves.rows.ROWS", 4)
    with all_tenants():
        yield Chat(team.member)
