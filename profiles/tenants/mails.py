"""The mails about accounts, and the way by which any mail is handed to the job that sends it."""

from dataclasses import dataclass
from datetime import timedelta

from django.dispatch import Signal

from profiles.tenants.models import Invitation, Principal

mail_wanted = Signal()
"""Sent with a `letter` and its `cause`. The jobs, which lie above this package, queue it."""


@dataclass(frozen=True)
class Letter:
    address: str
    subject: str
    body: str
    lifetime: timedelta
    """How long it is worth trying to send."""


def send(letter: Letter, *, cause: Principal) -> None:
    """Queues a mail, in the caller's transaction and the scope of `cause`, who is told if it fails."""
    mail_wanted.send(Letter, letter=letter, cause=cause)


def invitation(invited: Invitation, link: str, lifetime: timedelta) -> Letter:
    team = invited.tenant.name
    body = (
        f"{invited.invited_by} invites you to join {team} on xsession.\n\n"
        f"This link works once, for {lifetime.days} days:\n{link}\n\n"
        "If you did not expect this, you can ignore it.\n"
    )
    return Letter(invited.email, f"Join {team} on xsession", body, lifetime)


def admins_password_link(member: Principal, issuer: Principal, link: str, lifetime: timedelta) -> Letter:
    body = (
        f"{issuer}, an admin of {member.tenant.name}, asks you to set a new password.\n\n"
        f"This link works once, for {lifetime.days} days:\n{link}\n\n"
        "Until it is used, your password stays as it is.\n"
    )
    return Letter(str(member), "Set a new password for xsession", body, lifetime)


def address_changed(member: Principal, before: str, by: str) -> Letter:
    body = (
        f"The address of your xsession account in {member.tenant.name} was changed to {member}, by {by}.\n\n"
        "Sign in with the new address from now on. Your password stays as it is.\n\n"
        "If you did not expect this, tell an admin or the server's operator.\n"
    )
    return Letter(before, "Your address for xsession was changed", body, timedelta(days=3))


def forgotten_password(memberships: list[Principal], link: str, lifetime: timedelta) -> Letter:
    teams = ", ".join(member.tenant.name for member in memberships)
    body = (
        f"Someone asked for a new password for your xsession account in {teams}.\n\n"
        f"This link works once, for an hour:\n{link}\n\n"
        "If that was not you, you can ignore it: your password stays as it is.\n"
    )
    return Letter(str(memberships[0]), "Set a new password for xsession", body, lifetime)
