"""Setting a password, and the accounts that share an address.

Nobody proves by mail that an address is theirs, so an address can have several accounts: whoever took it
first must not keep the real person out. The password says which account is meant.
"""

from uuid import UUID

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from profiles.audit import log
from profiles.tenants import attempts, members
from profiles.tenants.actor import announce_access_change
from profiles.tenants.errors import invalid
from profiles.tenants.models import User
from profiles.tenants.scoping import all_tenants

FORMER_ACCOUNTS_TRIED = 3


def accounts_to_try(email: str) -> list[User]:
    """The accounts of an address that a password is checked against, the newest first."""
    with all_tenants():
        in_use = Q(Exists(members.active_members().filter(user=OuterRef("pk")))) | Q(is_operator=True)
        accounts = User.objects.filter(email=email).order_by("-created_at")
        # Each costs a slow hash, and an admin can leave any number of accounts behind.
        return [*accounts.filter(in_use), *accounts.filter(~in_use)[:FORMER_ACCOUNTS_TRIED]]


def set_checked_password(user: User, password: str, *, link_from: UUID | None = None) -> None:
    """Saves the account with the password, if it is good enough. `link_from` is an admin's tenant."""
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise invalid("password", " ".join(error.messages)) from None
    if others := [other for other in accounts_to_try(user.email) if other != user]:
        # The answer shows whether a guess was right, so it is limited: for each tenant, so that one
        # cannot use up the tries of another's newcomer.
        counters = {f"new passwords for {user.email} from {link_from}": attempts.WRONG_PASSWORDS}
        attempts.count(counters, message="Too many passwords were tried for this address. Wait five minutes.")
        if any(other.check_password(password) for other in others):
            raise invalid(
                "password", "This address has an account with that password. Sign in to it instead."
            )
    user.set_password(password)
    user.save()


@transaction.atomic
def password_changed(user: User, *, address: str, **details: object) -> None:
    """Audits a new password, and closes the sockets that were opened with the old one."""
    members.record_everywhere(user, "member.password_set", log.Who(None, user.email, address), **details)
    for member in members.memberships(user):
        announce_access_change(member.id)
