from tests.xsession.access.table import Route, anyone

ROUTES = [Route("search-list", "GET", anyone(), scopes="conversations:read", query="q=word")]
