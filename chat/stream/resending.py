"""Has a worker send an arriving answer again, for a web process that has only now begun to watch it."""

from uuid import UUID

from chat import bus
from chat.jobs.worker import worker
from chat.stream.drafts import arriving

REQUESTS = "resend"


def ask(conversation: str) -> None:
    """The worker that runs the turn broadcasts its text so far, if there is any, and then `resent`."""
    bus.publish_on_loop(REQUESTS, [{"conversation": conversation}])


async def start() -> None:
    bus.subscribe(REQUESTS, _answer)


def _answer(requests: list[bus.Broadcast]) -> None:
    for conversation in {request["conversation"] for request in requests}:
        if worker.runs("turn", UUID(conversation)):
            draft = arriving.get(conversation)
            text = draft.take_broadcasts(again=True) if draft and not draft.final else []
            bus.publish_on_loop(bus.SOCKETS, [*text, {"kind": "resent", "conversation": conversation}])
