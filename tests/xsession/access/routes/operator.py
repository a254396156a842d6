"""No role in a tenant opens these. tests/archive/test_operator_pages.py opens them as an operator."""

from tests.xsession.access.table import Route, page


def tenant(team):
    return {"id": team.member.tenant_id}


ROUTES = [
    Route("operator:tenants", "GET", page(403), cookie_only=True),
    Route("operator:tenant", "GET", page(403), tenant, cookie_only=True),
    Route("operator:address", "POST", page(403), format="multipart", cookie_only=True),
    *(
        Route(f"operator:{act}", "POST", page(403), tenant, format="multipart", cookie_only=True)
        for act in ("suspend", "resume", "rename", "caps", "export", "delete")
    ),
]
