from chat.models.conversations import Conversation, Message, Turn
from chat.models.memory import Rule, Summary
from chat.models.operations import Event, Job, ModelCall

__all__ = ["Conversation", "Event", "Job", "Message", "ModelCall", "Rule", "Summary", "Turn"]
