import pytest


@pytest.fixture
def me(team):
    from tests.support.searcher import Searcher

    return Searcher(team.member)
