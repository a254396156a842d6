import pytest

from tests.chat.context.talk import Talk


@pytest.fixture
def talk(stack, model):
    """A conversation in the smallest window, on the running product."""
    return Talk.on(stack.client(), model)


@pytest.fixture
def offline(team):
    """The same in process, where no model is ever called."""
    return Talk.in_process(team.member)
