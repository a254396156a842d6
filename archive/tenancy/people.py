"""What goes with a tenant though it has no tenant's column: accounts, browser sessions and OAuth clients."""

from collections.abc import Collection
from uuid import UUID

from allauth.idp.oidc.models import Client
from allauth.idp.oidc.models import Token as ProtocolToken
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db.models import Exists, OuterRef, QuerySet

from chat.jobs.steps import Steps
from profiles.identity.models import DeviceCode
from profiles.tenants.models import Grant, Principal, User
from profiles.tenants.scoping import all_tenants
from profiles.tenants.signin import SESSION_ONLY_TENANT

BATCH = 500


def accounts_only_in(tenant_id: UUID) -> QuerySet[User]:
    """The accounts that go with the tenant. An operator's stays, as does a former member's of another."""
    with all_tenants():
        places = Principal.objects.filter(user=OuterRef("pk"))
    here, elsewhere = places.filter(tenant=tenant_id), places.exclude(tenant=tenant_id)
    return User.objects.filter(Exists(here), ~Exists(elsewhere), is_operator=False)


def remove_accounts(tenant_id: UUID, principal_ids: Collection[UUID]) -> None:
    """Deletes the accounts that go with these principals, in the transaction that deletes those."""
    principals = Principal.objects.filter(pk__in=principal_ids)
    theirs = User.objects.filter(pk__in=principals.values("user")).order_by("pk")
    # Locked first, so that a tenant that takes one in at this moment is seen.
    locked = list(theirs.select_for_update().values_list("pk", flat=True))
    leaving = list(accounts_only_in(tenant_id).filter(pk__in=locked).values_list("pk", flat=True))
    principals.update(user=None)
    User.objects.filter(pk__in=leaving).delete()


def remove_oauth(grant_ids: Collection[UUID]) -> None:
    """Deletes these grants' codes and refresh tokens, and the clients that no other grant uses."""
    clients = Grant.objects.filter(pk__in=grant_ids).values("client_id")
    issued = ProtocolToken.objects.filter(client_id__in=clients)
    issued.filter(data__grant_id__in=[id.hex for id in grant_ids]).delete()
    DeviceCode.objects.filter(grant_id__in=grant_ids).delete()
    with all_tenants():
        others = Grant.objects.filter(client_id=OuterRef("pk")).exclude(pk__in=grant_ids)
    Client.objects.filter(~Exists(others), pk__in=clients).delete()


def remove_browser_sessions(tenant_id: UUID) -> Steps:
    """Deletes those of deleted accounts, which hold an address, and those of the tenant's single sign-on."""
    after = ""
    while batch := list(Session.objects.filter(pk__gt=after).order_by("pk")[:BATCH]):
        signed_in = {each.pk: data for each in batch if SESSION_KEY in (data := each.get_decoded())}
        users = User.objects.filter(pk__in=[data[SESSION_KEY] for data in signed_in.values()])
        living = set(map(str, users.values_list("pk", flat=True)))
        if ended := [
            key
            for key, data in signed_in.items()
            if data[SESSION_KEY] not in living or data.get(SESSION_ONLY_TENANT) == str(tenant_id)
        ]:
            Session.objects.filter(pk__in=ended).delete()
        after = batch[-1].pk
        yield
