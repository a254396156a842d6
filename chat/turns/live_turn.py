from collections.abc import Callable
from dataclasses import dataclass
from typing import Concatenate, ParamSpec, TypeVar
from uuid import UUID

from chat import runtime
from chat.context.recall import Recalled
from chat.conversations import ledger
from chat.jobs import leases
from chat.jobs.kinds import Running
from chat.models import Conversation, Job, Message, Turn
from profiles.models import Profile

P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class LiveTurn:
    """What a worker holds while it runs a turn."""

    running: Running
    conversation: Conversation
    """As the last write left it. The turn holds the writer's slot, so no one else moves its head."""
    turn: Turn
    profile: Profile
    recalled: Recalled | None = None
    """None until recall has run. It is then the same for every step."""
    lacks_servers: bool = False
    """The conversation chose a tool server that whoever acts may not use now."""

    @property
    def job(self) -> Job:
        return self.running.job

    async def write(
        self, change: Callable[Concatenate[Conversation, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Calls `change` with the conversation locked. Raises `LeaseLost` if the job is no longer ours."""

        def remembering(conversation: Conversation) -> T:
            self.conversation = conversation
            return change(conversation, *args, **kwargs)

        return await leases.write(self.running, remembering)

    async def asker_id(self) -> UUID:
        """Whose question is answered. Where the owner answers a writer's again, it is still the writer's."""
        conversation = self.conversation
        if not (conversation.several_authors and conversation.acts_for_owner):
            return conversation.acting_id
        asked = ledger.path(conversation).filter(role=Message.Role.USER).values_list("author_id", flat=True)
        return await runtime.unlocked(asked.last) or conversation.acting_id

    async def read_again(self) -> None:
        await self.write(lambda conversation: None)
