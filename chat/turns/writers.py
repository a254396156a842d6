"""Tells whoever starts a turn in someone else's conversation what the turn goes without."""

from chat.context.overview import Notice, notice
from chat.conversations.project_access import project_of
from chat.conversations.readers import usable_session_id
from chat.models import Conversation
from chat.tools.servers import chosen_servers
from profiles.models import Profile


def notices_for(conversation: Conversation, profile: Profile, *, named: bool) -> list[Notice]:
    """Says what of the conversation's is private to its owner, and so is left out of a writer's turn."""
    if conversation.acts_for_owner:
        return []
    left_out = {
        "model": not named and conversation.profile_id and profile.id != conversation.profile_id,
        "project": conversation.project_id and project_of(conversation) is None,
        "tool servers": len(chosen_servers(conversation)) < len(conversation.tool_servers),
        "session tools": conversation.session_tools,
        "session": conversation.tool_servers and conversation.session_id != usable_session_id(conversation),
    }
    if not (names := [name for name, missing in left_out.items() if missing]):
        return []
    message = f"A teammate started this turn, so it goes without the owner's private {', '.join(names)}."
    return [notice("private_to_owner", message)]
