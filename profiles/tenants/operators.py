"""The accounts that may open the admin's pages about every tenant. Only a command names one.

An admin may know the password of an account that they invited or reset. So an account becomes an operator's
only when a new password is chosen at the command's link, which also ends all that the earlier one made.
"""

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from profiles.audit import log
from profiles.tenants import members, password_links, signin
from profiles.tenants.client_address import client_address
from profiles.tenants.models import User


def operators() -> QuerySet[User]:
    return User.objects.filter(is_operator=True).order_by("email")


@transaction.atomic
def invite(user: User) -> str:
    """Returns the link that makes the account an operator's."""
    members.record_everywhere(user, "member.password_link_made", log.OPERATOR, makes_operator=True)
    return password_links.link_for_new_operator(user)


@transaction.atomic
def remove(user: User) -> bool:
    """Closes the pages to the account and voids its unused links. Returns whether it was an operator's."""
    password_links.end_links(user)
    if was := User.objects.filter(pk=user.pk, is_operator=True).update(is_operator=False):
        members.record_everywhere(user, "operator.removed", log.OPERATOR)
    return bool(was)


def operator_of(request: HttpRequest) -> log.Who | None:
    """The operator whose browser this is. A tenant's admin sets up single sign-on, so that never counts."""
    user, session = request.user, request.session
    if not (isinstance(user, User) and user.is_operator) or signin.only_tenant(session):
        return None
    if signin.owed_step(user, session, signin.reachable(user, session)):
        return None
    return log.Who(None, f"{user.email} as operator", client_address(request))
