from typing import Any

from django.core.management import CommandParser

from profiles.tenants import accounts, password_links
from xsession.management.base import OperatorCommand


class Command(OperatorCommand):
    help = "Prints a one-time link with which a person sets a new password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--tenant", metavar="SLUG", help="needed if the address has several accounts")

    def handle(self, *args: Any, **options: Any) -> None:
        user = accounts.access_user(options["email"], tenant=options["tenant"])
        self.stdout.write(password_links.operator_password_link(user))
