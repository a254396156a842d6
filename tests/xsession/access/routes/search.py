from tests.xsession.access.table import Route, anyone, page, writers

ROUTES = [
    Route("search-list", "GET", anyone(), scopes="conversations:read", query="q=word"),
    Route("search-projects", "GET", anyone(), scopes="conversations:read", query="q=word"),
    Route("memory", "GET", anyone(), scopes="conversations:read"),
    Route("memory", "PATCH", writers(200), body={"memory": "personal"}, scopes="conversations:write"),
    Route("settings-memory", "GET", page(), cookie_only=True),
    Route("memory-status", "GET", anyone(), scopes="conversations:read"),
]
