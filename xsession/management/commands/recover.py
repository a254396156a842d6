from typing import IO, Any
from uuid import UUID

from django.core.management import CommandError, CommandParser

from archive.format.content import CONVERSATION
from archive.format.sources import Source
from archive.moves.recovery import recover_conversation
from profiles import encrypted
from profiles.audit.log import OPERATOR
from profiles.tenants import accounts
from profiles.tenants.actor import Actor
from profiles.tenants.models import Principal
from profiles.tenants.scoping import all_tenants, tenant_scope
from xsession.management.base import OperatorCommand, path


class Command(OperatorCommand):
    help = "Makes a new conversation from a journal or an archive's file, and prints its id."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=path)
        parser.add_argument("--owner", metavar="EMAIL", help="with --tenant; by default, the file's own")
        parser.add_argument("--tenant", metavar="SLUG")
        parser.add_argument("--profile", metavar="ID", type=UUID, help="by default, the file's own")

    def handle(self, *args: Any, **options: Any) -> None:
        if bool(options["owner"]) != bool(options["tenant"]):
            raise CommandError("Give both --owner and --tenant, or neither.")
        try:
            with encrypted.plain(options["file"].open("rb"), name=None) as file:
                if options["owner"]:
                    owner = accounts.find_member(email=options["owner"], tenant=options["tenant"])
                else:
                    owner = _original_owner(file)
                with tenant_scope(owner.tenant_id):
                    recovered = recover_conversation(
                        actor=Actor(owner), file=file, profile_id=options["profile"], who=OPERATOR
                    )
        except OSError as error:
            raise CommandError(f"Cannot read {options['file']}: {error.strerror or error}.") from None
        for notice in recovered.notices:
            self.stderr.write(notice)
        self.stdout.write(str(recovered.conversation.id))


def _original_owner(file: IO[bytes]) -> Principal:
    original = next(values for section, values in Source(file) if section is CONVERSATION)
    with all_tenants():
        for owner in Principal.objects.filter(pk=original["owner_id"], is_active=True):
            return owner
    raise CommandError("The conversation's owner is not a member here. Name one with --owner and --tenant.")
