from difflib import get_close_matches
from typing import Any

from django.core.management import CommandParser

from profiles.tenants import accounts, password_links
from profiles.tenants.models import Tenant
from profiles.tenants.scopes import Role
from profiles.tenants.scoping import all_tenants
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
        with all_tenants():
            slugs = list(Tenant.objects.values_list("slug", flat=True))
        member = accounts.add_user(email=options["email"], tenant=options["tenant"], role=options["role"])
        if (slug := member.tenant.slug) not in slugs:
            self.note(f"Made a new tenant, {slug}, with {member} as its {member.role}.")
            for meant in get_close_matches(slug, slugs, n=1, cutoff=0.7):
                self.note(f"If you meant {meant}, `xsession tenant delete {slug}` removes the new one.")
        self.stdout.write(password_links.link_for_added_member(member))
