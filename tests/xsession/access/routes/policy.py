from tests.xsession.access.routes.pages import shown
from tests.xsession.access.table import Route, admins, page

ROUTES = [
    Route(
        "tenant-policy-preview", "POST", admins(), body={"personal_profiles": False}, scopes="tenant:write"
    ),
    shown("settings-policy", page()),
]
