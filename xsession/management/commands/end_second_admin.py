from typing import Any

from django.core.management import CommandError, CommandParser

from archive.holds import safeguard
from profiles.tenants import accounts
from profiles.tenants.models import Tenant
from profiles.tenants.scoping import all_tenants, tenant_scope
from xsession.management.base import OperatorCommand


class Command(OperatorCommand):
    help = "Ends a tenant's second-admin rule, when no two admins are left to end it. It is audited."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--tenant", metavar="SLUG", required=True)
        parser.add_argument("--reason", required=True, help="goes into the tenant's audit log")

    def handle(self, *args: Any, **options: Any) -> None:
        with all_tenants():
            tenant = Tenant.objects.filter(slug=accounts.clean_slug(options["tenant"])).first()
        if tenant is None:
            raise CommandError(f"There is no tenant {options['tenant']}.")
        with tenant_scope(tenant.id):
            safeguard.end_by_operator(tenant=tenant, reason=options["reason"])
        self.stdout.write(
            f"In {tenant.slug}, a deletion no longer needs a second admin. Holds stay in force."
        )
