"""What people do on the admin's pages, through Django's test client."""

from datetime import timedelta

from django.contrib.messages import get_messages
from django.utils import timezone

from archive.models import Archive
from chat.models import Conversation
from tests.support import moves

QUEUE, CONVERSATIONS, HOLDS = "retention/review", "chat/conversation", "retention/hold"


def submit(person, page, **data):
    return person.browser().post(f"/admin/{page}/", data, format="multipart")


def act(person, page, action, *ids, **answers):
    """Confirms a bulk action, and returns what the admin says of it."""
    chosen = {"action": action, "_selected_action": ids, "confirmed": "yes", "reason": "Because"}
    response = submit(person, page, **chosen | answers)
    assert response.status_code == 302, response.text
    return " ".join(map(str, get_messages(response.wsgi_request)))


def listed(person, page, **query):
    return list(person.browser().get(f"/admin/{page}/", query).context["cl"].result_list)


def chat(person, *, idle_days=0, title="Plans", text="The secret is marmalade."):
    id = person.create("conversations/", title=title)["id"]
    person.create(f"conversations/{id}/messages/", role="user", content=text)
    with person.scope():
        Conversation.objects.filter(pk=id).update(updated_at=timezone.now() - timedelta(days=idle_days))
    return id


def archived_chat(person, *, days=0, **options):
    id = chat(person, idle_days=days, **options)
    assert moves.archive(person, id)["status"] == "stored"
    with person.scope():
        Archive.objects.filter(conversation=id).update(stored_at=timezone.now() - timedelta(days=days))
    return id


def status(person, id):
    """Once the jobs have run; None if it is gone."""
    moves.run_jobs()
    with person.scope():
        return Conversation.objects.filter(pk=id).values_list("status", flat=True).first()


def trail(person, id):
    """Who did what to it, oldest first."""
    rows = person.api.get("/api/v1/audit/", {"object_id": id}).json()["results"]
    return [(row["actor"].partition("@")[0], row["action"]) for row in reversed(rows)]
