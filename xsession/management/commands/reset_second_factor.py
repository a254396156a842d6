from typing import Any

from django.core.management import CommandParser

from profiles.identity import second_factor
from profiles.tenants import accounts
from xsession.management.base import OperatorCommand


class Command(OperatorCommand):
    help = "Removes a person's lost second factor, and signs out the browsers that used it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--tenant", metavar="SLUG", help="needed if the address has several accounts")

    def handle(self, *args: Any, **options: Any) -> None:
        user = accounts.access_user(options["email"], tenant=options["tenant"])
        second_factor.reset(user)
        self.stdout.write(f"{user.email} now signs in without a second factor, and can set up a new one.")
