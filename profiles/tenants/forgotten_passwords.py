"""Mailing a set-password link to someone who has forgotten theirs."""

from datetime import timedelta

from django.db import transaction

from profiles.audit import log
from profiles.tenants import attempts, mails, members, password_links, passwords, sponsors
from profiles.tenants.scoping import tenant_scope

FOR_ONE_ADDRESS = [(3, timedelta(hours=1))]
"""No longer than a link lasts, so whoever uses up someone's tries leaves them a link that works."""
FROM_ONE_CALLER = [(10, 10 * attempts.MINUTE), (100, attempts.DAY)]
ANYONE = "a visitor"


def count_request(*, email: str, caller: str) -> None:
    """Counts the request or refuses it, alike for an address with an account and one without."""
    counters = {f"forgotten password of {email}": FOR_ONE_ADDRESS}
    if caller:
        counters[f"forgotten passwords from {caller}"] = FROM_ONE_CALLER
    attempts.count(counters, message="Too many links were asked for. Look in your mail, or try in an hour.")


def mail_links(*, email: str, address: str) -> None:
    """Mails a link for each of the address's accounts that has a password and is in a tenant.

    An account that only a provider signs in gets none: a password would outlast its removal there.
    Nor does one whose address a tenant has just changed, or an operator's: an admin may read that mailbox.
    """
    for user in passwords.accounts_to_try(email):
        if user.is_operator or sponsors.changed_address_lately(user):
            continue
        memberships = [each for each in members.memberships(user) if not each.tenant.suspended_at]
        if user.is_active and user.has_usable_password() and memberships:
            link = password_links.forgotten_password_link(user)
            letter = mails.forgotten_password(memberships, link, password_links.FORGOTTEN_LIFETIME)
            with transaction.atomic(), tenant_scope(memberships[0].tenant_id):
                mails.send(letter, cause=memberships[0])
                members.record_everywhere(user, "member.password_link_asked", log.Who(None, ANYONE, address))
