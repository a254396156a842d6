from typing import Any

from django.core.management import CommandError, CommandParser

from profiles.audit.log import OPERATOR
from profiles.tenants import accounts, email_changes
from profiles.tenants.errors import Refusal
from xsession.management.base import OperatorCommand


class Command(OperatorCommand):
    help = "Changes the address with which a person signs in, in all of their tenants."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email", help="the present address")
        parser.add_argument("new_email")
        parser.add_argument("--tenant", metavar="SLUG", help="needed if the address has several accounts")
        parser.add_argument(
            "--force", action="store_true", help="even if another account has the new address"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        before = accounts.access_user(options["email"], tenant=options["tenant"])
        try:
            user = email_changes.change_for_operator(
                user=before, email=options["new_email"], who=OPERATOR, despite_other_account=options["force"]
            )
        except Refusal as refusal:
            if refusal.code != email_changes.HAS_ACCOUNT:
                raise
            raise CommandError(f"{refusal.message} If that is meant, add --force.") from None
        if user.email == before.email:
            self.stdout.write(f"The address is {user.email} already.")
        else:
            self.stdout.write(
                f"{before.email} now signs in as {user.email}. Earlier set-password links are void."
            )
