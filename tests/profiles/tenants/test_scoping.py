import pytest
from django.apps import apps
from django_scopes import ScopeError

from profiles.models import Profile
from profiles.tenants.scoping import tenant_scope

OURS = [
    model
    for model in apps.get_models()
    if model.__module__.startswith(("profiles", "chat", "archive", "xsession"))
    # A sign-in spans tenants: its principals are the rows that belong to one. A removal is an empty note
    # that the one search index is due for a scrub.
    # An attempt and a device code come before any tenant is known.
    and model.__name__ not in {"User", "SecondFactor", "Removal", "Attempt", "DeviceCode"}
]


@pytest.mark.django_db
@pytest.mark.parametrize("model", OURS, ids=lambda model: model.__name__)
def test_a_query_without_a_tenant_raises(model):
    with pytest.raises(ScopeError):
        list(model.objects.all())


def test_a_scope_shows_one_tenant_and_none_is_no_tenant(team):
    team.member.profile()
    with team.outsider.scope():
        assert not Profile.objects.exists()
    with pytest.raises(TypeError):
        tenant_scope(None)
