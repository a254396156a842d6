from typing import Any

from django.core.management import CommandParser

from profiles.tenants import accounts, passwords
from xsession.management.base import OperatorCommand


class Command(OperatorCommand):
    help = "Prints a one-time link with which a person sets a new password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(passwords.operator_password_link(accounts.access_user(options["email"])))
