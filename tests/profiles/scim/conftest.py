import pytest

from tests.profiles.scim.provider import Provider


@pytest.fixture
def idp(team):
    """The identity provider, with the admin's token that is limited to SCIM."""
    return Provider(team.admin.with_scopes(["scim"]))
