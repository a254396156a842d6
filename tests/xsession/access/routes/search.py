from tests.xsession.access.table import Route, anyone, writers

ROUTES = [
    Route("search-list", "GET", anyone(), scopes="conversations:read", query="q=word"),
    Route("memory", "GET", anyone(), scopes="conversations:read"),
    Route("memory", "PATCH", writers(200), body={"memory": "personal"}, scopes="conversations:write"),
    Route("memory-status", "GET", anyone(), scopes="conversations:read"),
]
