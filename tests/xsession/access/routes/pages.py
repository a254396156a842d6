from uuid import uuid4

from profiles.tenants import accounts, password_links
from tests.xsession.access.routes.conversations import conversation
from tests.xsession.access.table import Route, page, public


def secret_of(link):
    return {"token": link.split("/")[-2]}


def invitation(team):
    return secret_of(team.admin.create("invitations/", email="new@example.com")["link"])


def password_link(team):
    return secret_of(password_links.operator_password_link(team.member.user))


def shown(name, expected, *make):
    return Route(name, "GET", expected, *make, cookie_only=True)


ROUTES = [
    Route("healthz", "GET", public()),
    Route("schema", "GET", public()),
    Route("docs", "GET", public()),
    shown("home", page()),
    # The page is an empty shell for everyone; the API decides who may read the conversation.
    shown("conversation-page", page(), conversation),
    shown("search-page", page()),
    *(shown(f"{name}-page", page()) for name in ("chats", "shared", "sessions", "approvals")),
    *(shown(f"{name}-page", page(), lambda team: {"id": uuid4()}) for name in ("project", "session")),
    *(shown(f"settings-{name}", page()) for name in ("tools", "prompts", "rules", "data")),
    *(shown(f"{name}-sandbox", public()) for name in ("app", "diagram")),
    shown("archives-page", page()),
    shown("archive-page", page(), lambda team: {"id": uuid4()}),
    shown("settings-models", page()),
    shown("settings-members", page()),
    shown("settings-usage", page()),
    shown("settings-tokens", page()),
    shown("account_login", page(302, nobody=200)),
    shown("account_logout", page()),
    shown("account_inactive", public()),
    shown("account_change_password", page()),
    shown("setup", public(404), lambda team: secret_of(accounts.setup_link())),
    shown("invitation", public(), invitation),
    shown("set-password", public(), password_link),
    Route(
        "switch-tenant",
        "POST",
        page(302, outsider=404),
        body=lambda team, arguments: {"tenant": team.member.tenant_id},
        format="multipart",
        cookie_only=True,
    ),
]
