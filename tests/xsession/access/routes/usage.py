from tests.xsession.access.routes.people import member
from tests.xsession.access.table import Route, admins, anyone

ROUTES = [
    Route("usage", "GET", anyone(), scopes="profiles:read"),
    Route("usage-export", "GET", anyone(), scopes="profiles:read"),
    Route("usage-allowance", "GET", anyone(), scopes="profiles:read"),
    Route("usage-caps", "GET", admins(auditor=200), scopes="audit:read"),
    Route("quota-list", "GET", admins(auditor=200), scopes="audit:read"),
    Route("quota-detail", "PATCH", admins(outsider=404), member, {"tokens": 5}, scopes="tenant:write"),
    Route("quota-detail", "DELETE", admins(204, outsider=404), member, scopes="tenant:write"),
]
