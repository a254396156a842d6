from typing import Any

from chat.search.upkeep import rebuild
from xsession.management.base import OperatorCommand


class Command(OperatorCommand):
    help = "Makes the search index again from the conversations. Safe to interrupt."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(f"The search index is rebuilt. Conversations that were out of step: {rebuild()}.")
