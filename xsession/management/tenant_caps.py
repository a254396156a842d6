"""`xsession tenant cap`."""

from collections.abc import Iterator
from typing import Any

from django.core.management import CommandParser

from archive.tenancy import caps
from chat.usage.caps import COLUMNS, caps_in_force
from profiles.audit.log import OPERATOR
from profiles.tenants.models import Tenant
from profiles.tenants.scoping import tenant_scope

ONLY_COST = "The tenant sets the prices of its own models. Add --tokens for a cap that does not rest on them."


def add_arguments(parser: CommandParser) -> None:
    for measure, example in caps.EXAMPLES.items():
        monthly = "a month's; " * (measure in ("tokens", "cost"))
        parser.add_argument(f"--{measure}", metavar="CAP", help=f"{monthly}such as {example}; none lifts it")


def run(tenant: Tenant, options: dict[str, Any]) -> Iterator[str]:
    """Sets the caps that were given, and yields a line for each cap."""
    if given := {name: caps.parse_cap(name, options[name]) for name in COLUMNS if options[name] is not None}:
        caps.set_caps(tenant_id=tenant.id, who=OPERATOR, caps=given, reason=options["reason"])
    with tenant_scope(tenant.id):
        in_force = {cap.measure: cap for cap in caps_in_force()}
    for measure in COLUMNS:
        cap = in_force.get(measure)
        yield f"{measure:<9}{cap or 'no cap'}" + ", which is reached" * bool(cap and cap.percent >= 100)
    if "cost" in in_force and "tokens" not in in_force:
        yield ONLY_COST
