from chat.models.conversations import Conversation, Message, Turn
from chat.models.memory import Rule, Summary
from chat.models.operations import Event, Job, ModelCall
from chat.models.search import Piece, Removal
from chat.models.sessions import LogicalSession
from chat.models.tools import ToolLink, ToolRun, ToolServer
from chat.models.usage import Meter, Quota

__all__ = [
    "Conversation",
    "Event",
    "Job",
    "LogicalSession",
    "Message",
    "Meter",
    "ModelCall",
    "Piece",
    "Quota",
    "Removal",
    "Rule",
    "Summary",
    "ToolLink",
    "ToolRun",
    "ToolServer",
    "Turn",
]
