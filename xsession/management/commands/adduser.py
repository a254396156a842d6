from typing import Any

from django.core.management import CommandParser

from profiles.tenants import accounts, password_links
from profiles.tenants.scopes import Role
from xsession.management.base import OperatorCommand, word


class Command(OperatorCommand):
    help = "Adds a person to a tenant, making either if it is new, and prints a set-password link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--tenant", required=True, metavar="SLUG")
        parser.add_argument(
            "--role",
            choices=Role.values,
            type=word,
            help="by default owner in a new tenant, otherwise member",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        member = accounts.add_user(email=options["email"], tenant=options["tenant"], role=options["role"])
        self.stdout.write(password_links.link_for_added_member(member))
