from tests.xsession.access.table import Route, admins

ROUTES = [
    Route("audit-list", "GET", admins(auditor=200), scopes="audit:read"),
    Route("audit-export", "GET", admins(auditor=200), scopes="audit:read"),
]
