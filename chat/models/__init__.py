from chat.models.blobs import Blob, BlobReservation
from chat.models.conversations import Conversation, Message, Turn
from chat.models.files import Attachment
from chat.models.gateway import Mark
from chat.models.notifications import Mail, MailChoice, Notification
from chat.models.operations import Event, Job
from chat.models.projects import Project, ProjectFile, Prompt
from chat.models.ratings import Rating
from chat.models.rules import PersonalRule, Rule
from chat.models.search import (
    Backlog,
    FileText,
    IndexedFile,
    MemorySettings,
    Passage,
    Removal,
    Sketch,
    Source,
    Vector,
)
from chat.models.sessions import LogicalSession, SessionReport
from chat.models.shares import Share
from chat.models.summaries import Summary
from chat.models.tools import ToolLink, ToolRun, ToolServer
from chat.models.usage import GroupOffset, Meter, ModelCall, Quota, StorageCount
from chat.models.webhooks import Delivery, Webhook

__all__ = [
    "Attachment",
    "Backlog",
    "Blob",
    "BlobReservation",
    "Conversation",
    "Delivery",
    "Event",
    "FileText",
    "GroupOffset",
    "IndexedFile",
    "Job",
    "LogicalSession",
    "Mail",
    "MailChoice",
    "Mark",
    "MemorySettings",
    "Message",
    "Meter",
    "ModelCall",
    "Notification",
    "Passage",
    "PersonalRule",
    "Project",
    "ProjectFile",
    "Prompt",
    "Quota",
    "Rating",
    "Removal",
    "Rule",
    "SessionReport",
    "Share",
    "Sketch",
    "Source",
    "StorageCount",
    "Summary",
    "ToolLink",
    "ToolRun",
    "ToolServer",
    "Turn",
    "Vector",
    "Webhook",
]
