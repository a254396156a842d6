"""What a notification says, and where it leads. The inbox and the mail use the same sentences."""

from typing import Any
from urllib.parse import quote

from django.conf import settings

from chat.models import Notification

Kind = Notification.Kind

FOR_ADMINS = frozenset(
    {Kind.DELETION_REQUESTED, Kind.HANDOVER_REQUESTED, Kind.REVIEW_QUEUED, Kind.WEBHOOK_FAILING}
)
LABELS = {
    Kind.CALL_WAITING: "A tool call waits for approval",
    Kind.SHARED: "Something is shared with me",
    Kind.OFFERED: "A conversation is offered to me",
    Kind.HANDED_OVER: "An admin hands things over to me, or mine to someone",
    Kind.DELETION_DECIDED: "My deletion request is decided",
    Kind.QUOTA: "A quota nears its end",
    Kind.JOB_FAILED: "Work of mine failed",
    Kind.DELETION_REQUESTED: "Someone asks for a deletion",
    Kind.HANDOVER_REQUESTED: "Someone asks to hand over a member's conversations",
    Kind.REVIEW_QUEUED: "The review queue grew",
    Kind.WEBHOOK_FAILING: "A webhook is failing",
}
_NOUNS = {
    "logicalsession": "session",
    "project": "project",
    "group": "group",
    "erasure": "member's account and content",
}
_HANDED = {
    "conversations": "conversation",
    "projects": "project",
    "sessions": "session",
    "prompts": "prompt",
    "profiles": "model profile",
    "tool_servers": "tool server",
}
_OUTCOMES = {"deleted": "approved", "kept": "turned down", "restored": "ended by a restore"}
FAILURES = {
    "turn": "An answer in {} was cut short. The text so far is kept.",
    "compaction": "A summary of {} could not be made.",
    "archive": "Archiving {} failed.",
    "restore": "Restoring {} failed.",
    "deletion": "Deleting {} failed.",
    "handover": "Handing over {} failed.",
    "offboarding": "A hand-over of a member's things left some of them behind.",
    "offboarding_handover": "Handing over {} failed.",
    "read_project_files": "A project's files could not be read.",
    "import": "An import failed.",
    "erasure": "An erasure could not be finished.",
    "mail": "A mail could not be sent.",
}


def sentence(notification: Notification, name: str = "") -> str:
    """`name` is the subject's title, if the recipient may see it. A mail is given none."""
    said = notification.details
    noun = _NOUNS.get(notification.subject_type, "conversation")
    subject = f"the {noun} “{name}”" if name else f"a {noun}"
    who = _name_of_actor(notification)
    match notification.kind:
        case Kind.CALL_WAITING:
            return f"A tool call asked for approval in {subject}."
        case Kind.SHARED:
            return f"{who} shared {subject} with you, to {said.get('access', 'read')}."
        case Kind.OFFERED:
            return f"{who} offered you {subject}."
        case Kind.HANDED_OVER if said["role"] == "giver":
            return f"{who} handed your things to another member: {_handed(said)}."
        case Kind.HANDED_OVER:
            return f"{who} handed you what {name or 'another member'} owned: {_handed(said)}."
        case Kind.HANDOVER_REQUESTED:
            return f"{who} asked to hand over a member's conversations, which needs a second admin."
        case Kind.DELETION_REQUESTED:
            return f"{who} asked to delete {subject}, which needs a second admin."
        case Kind.DELETION_DECIDED if said["outcome"] == "lapsed":
            return f"Your request to delete {subject} lapsed, because someone wrote in it. You can ask again."
        case Kind.DELETION_DECIDED:
            return f"Your request to delete {subject} was {_OUTCOMES[said['outcome']]}."
        case Kind.REVIEW_QUEUED:
            return "A retention policy added archives to the review queue."
        case Kind.QUOTA if said["whose"] == "cap":
            state = "used up" if said["percent"] >= 100 else f"{said['percent']}% used"
            return f"Your team's monthly cap, which the server's operator sets, is {state}."
        case Kind.QUOTA:
            state = "used up" if said["percent"] >= 100 else f"{said['percent']}% used"
            if said["whose"] == "group":
                return f"The monthly quota of {subject} is {state}."
            whose = {"tenant": "Your team's", "member": "Your", "service": f"{who}'s"}[said["whose"]]
            return f"{whose} monthly quota is {state}."
        case Kind.JOB_FAILED:
            other = "Work on {} failed." if notification.conversation_id else "Work in the background failed."
            failure = FAILURES.get(said["job"], other).format(subject)
            return failure + " It is being tried again." * bool(said.get("retrying"))
        case _:
            return "A webhook was switched off." if said.get("problem") else "A webhook keeps failing."


def path_of(notification: Notification, *, session_id: str = "") -> str:
    """The portal's page for it. A session's needs the id, which only a reader is given."""
    match notification.kind, notification.subject_type:
        case Kind.HANDED_OVER, _:
            return ""
        case _, "offboarding":
            return f"/admin/offboarding/offboarding/{notification.subject_id}/change/"
        case _, "erasure":
            return "/admin/erasure/erasure/"
        case Kind.DELETION_REQUESTED | Kind.REVIEW_QUEUED, _:
            return "/admin/retention/review/"
        case Kind.WEBHOOK_FAILING, _:
            return "/settings/webhooks/"
        case Kind.QUOTA, _:
            return "/settings/usage/"
        case _, "import":
            return "/settings/data/"
        case _, "project":
            return f"/projects/{notification.subject_id}/"
        case _, "logicalsession":
            return f"/sessions/{quote(session_id, safe='')}/" if session_id else ""
    if notification.conversation_id and not settings.XSESSION_CHAT_ENABLED:
        return "/archives/"
    return f"/c/{notification.conversation_id}/" if notification.conversation_id else ""


def _handed(counts: dict[str, Any]) -> str:
    return ", ".join(
        f"{count:,} {noun}{'s' * (count != 1)}"
        for part, noun in _HANDED.items()
        if (count := counts.get(part))
    )


def _name_of_actor(notification: Notification) -> str:
    actor = notification.actor
    name = (actor.user and actor.user.name) or str(actor) if actor else "Someone"
    return " ".join(name.split())
