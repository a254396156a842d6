from chat.models.conversations import Conversation, Message, Share, Turn
from chat.models.files import Attachment, AttachmentPart
from chat.models.memory import Rule, Summary
from chat.models.operations import Event, Job, ModelCall
from chat.models.projects import Project, ProjectFile, Prompt
from chat.models.search import Mark, Piece, Removal
from chat.models.sessions import LogicalSession, SessionReport
from chat.models.tools import ToolLink, ToolRun, ToolServer
from chat.models.usage import Meter, Quota

__all__ = [
    "Attachment",
    "AttachmentPart",
    "Conversation",
    "Event",
    "Job",
    "LogicalSession",
    "Mark",
    "Message",
    "Meter",
    "ModelCall",
    "Piece",
    "Project",
    "ProjectFile",
    "Prompt",
    "Quota",
    "Removal",
    "Rule",
    "SessionReport",
    "Share",
    "Summary",
    "ToolLink",
    "ToolRun",
    "ToolServer",
    "Turn",
]
