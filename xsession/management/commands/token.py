from typing import Any

from django.core.management import CommandParser

from profiles.audit.log import OPERATOR
from profiles.tenants import accounts, tokens
from profiles.tenants.scopes import Scope
from xsession.management.base import OperatorCommand, word


class Command(OperatorCommand):
    help = "Prints a new bearer token, and nothing else."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--tenant", required=True, metavar="SLUG")
        parser.add_argument(
            "--scope",
            action="append",
            choices=Scope.values,
            type=word,
            help="may be repeated; by default, all that the role allows",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        member = accounts.find_member(email=options["email"], tenant=options["tenant"])
        _, secret = tokens.issue_token(
            principal=member, who=OPERATOR, name="command line", scopes=options["scope"]
        )
        self.stdout.write(secret)
