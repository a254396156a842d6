from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.urls import reverse

from profiles.tenants import accounts, operators
from profiles.tenants.models import User
from xsession.management.base import OperatorCommand


class Command(OperatorCommand):
    help = "Names the accounts that may manage every tenant in the admin."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("list", help="print the operators' addresses")
        for name, text in (("add", "print a link that makes an operator"), ("remove", "take that back")):
            action = actions.add_parser(name, help=text)
            action.add_argument("email")
            action.add_argument("--tenant", metavar="SLUG", help="needed if the address has several accounts")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "list":
            for user in operators.operators():
                self.stdout.write(user.email)
        else:
            (self._add if action == "add" else self._remove)(options["email"], options["tenant"])

    def _add(self, email: str, tenant: str | None) -> None:
        email = accounts.clean_email(email)
        if not (tenant or accounts.has_account(email)):
            accounts.create_user(email=email)
            self.note(f"Made a new account for {email}, in no tenant.")
        # An operator's account may be in no tenant, and could then not be told from another of its address.
        named = None if tenant else operators.operators().filter(email=email).first()
        self.stdout.write(operators.invite(named or accounts.access_user(email, tenant=tenant)))
        pages = settings.XSESSION_PUBLIC_URL + reverse("operator:tenants")
        self.note(f"{email} becomes an operator by setting a password at this link. The pages are at {pages}")

    def _remove(self, email: str, tenant: str | None) -> None:
        # Without a tenant it means every account of the address, so that none is overlooked.
        users = [] if tenant else list(User.objects.filter(email=accounts.clean_email(email)))
        removed = [operators.remove(user) for user in users or [accounts.access_user(email, tenant=tenant)]]
        outcome = "is an operator no longer" if any(removed) else "was no operator"
        self.stdout.write(f"{accounts.clean_email(email)} {outcome}. Its unused set-password links are void.")
