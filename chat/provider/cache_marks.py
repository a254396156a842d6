"""Where a request tells the provider that a prefix worth caching ends."""

from chat.core.messages import Request
from chat.provider.adapter import Endpoint

ANTHROPIC_MARK = {"cache_control": {"type": "ephemeral"}}
OPENAI_MARK = {"prompt_cache_breakpoint": {"mode": "explicit"}}


def anthropic_marks(request: Request) -> set[int]:
    """The indexes of the messages to mark, of which Anthropic allows four.

    They end the system message, the previous turn's stable part, this turn's, and a tool loop so far. The
    second is needed because the search for an earlier entry goes back only 20 blocks.
    """
    messages, stable = request.messages, min(request.stable_messages, len(request.messages))
    if not stable:
        return set()
    previous = max((at for at in range(stable) if messages[at].role == "user"), default=0)
    marks = {previous - 1, stable - 1}
    if messages[0].role == "system":
        marks.add(0)
    if messages[-1].role == "tool":
        marks.add(len(messages) - 1)
    return marks - {-1}


def openai_marks(request: Request, endpoint: Endpoint) -> set[int]:
    """The indexes of the stable user messages, for OpenAI's own service.

    Its own mark follows the last message, whose recall the next turn does not repeat. Other servers that
    speak its protocols match any prefix, and need none.
    """
    if endpoint.host != "api.openai.com":
        return set()
    stable = request.messages[: request.stable_messages]
    return {at for at, message in enumerate(stable) if message.role == "user"}
