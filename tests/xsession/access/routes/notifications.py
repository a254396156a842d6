from chat.models import Notification
from chat.notifications.notify import Kind, notify
from tests.xsession.access.routes.pages import shown
from tests.xsession.access.table import Route, admins, anyone, own, page, public

READ, WRITE, HOOKS = "conversations:read", "conversations:read conversations:write", "tenant:write audit:read"
HOOK = {"url": "https://receiver.test/events"}


def notification(team):
    with team.member.scope():
        notify(Kind.JOB_FAILED, to=[team.member.principal.id], about=team.member.principal, job="import")
        return {"id": Notification.objects.get().id}


def webhook(team):
    return {"id": team.admin.create("webhooks/", **HOOK)["id"]}


def of_webhook(name, method, status, body=None):
    return Route(f"webhook-{name}", method, admins(status, outsider=404), webhook, body, scopes=HOOKS)


ROUTES = [
    Route("notification-list", "GET", anyone(), scopes=READ),
    Route("notification-count", "GET", anyone(), scopes=READ),
    Route("notification-read", "POST", anyone(), body={}, scopes=WRITE),
    Route("notification-detail", "GET", own(), notification, scopes=READ),
    Route("notification-detail", "PATCH", own(), notification, {"read": True}, scopes=WRITE),
    Route("notification-mail", "GET", anyone(), scopes=READ),
    Route("notification-mail", "PATCH", anyone(), body={"kinds": {"quota.low": False}}, scopes=WRITE),
    Route("webhook-list", "GET", admins(), scopes=HOOKS),
    Route("webhook-list", "POST", admins(201), body=HOOK, scopes=HOOKS),
    of_webhook("detail", "GET", 200),
    of_webhook("detail", "PATCH", 200, {"enabled": False}),
    of_webhook("detail", "DELETE", 204),
    of_webhook("deliveries", "GET", 200),
    of_webhook("secret", "POST", 200),
    of_webhook("ping", "POST", 202),
    of_webhook("resend", "POST", 202, {}),
    shown("inbox-page", page()),
    shown("settings-webhooks", page()),
    # It exists only on a server with mail, which tests/chat/notifications/test_mail.py runs.
    shown("forgotten-password", public(404)),
]
