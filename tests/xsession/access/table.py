"""The shape of the access table. Its rows are the ROUTES of each module in routes/."""

from collections.abc import Callable
from dataclasses import dataclass

CALLERS = ("member", "owner", "admin", "auditor", "teammate", "outsider", "nobody")
"""The thing asked for belongs to `member` or to the tenant. `outsider` is the owner of another tenant."""


@dataclass(frozen=True)
class Route:
    name: str
    method: str
    expected: dict[str, int]
    """The status for each caller."""
    make: Callable = lambda team: {}
    """Makes the thing asked for, and returns the URL's arguments."""
    body: dict | Callable | None = None
    """Or a function of the team and the URL's arguments."""
    scopes: str = ""
    """Those a token needs, with spaces between. Each is shown to be needed, and together to be enough."""
    query: str = ""
    format: str = "json"
    cookie_only: bool = False
    """A page, which takes no token."""
    token_only: bool = False

    def __str__(self):
        return f"{self.method} {self.name}"


def public(status=200):
    return dict.fromkeys(CALLERS, status)


def anyone(status=200, **exceptions):
    """Anyone signed in, each in their own tenant."""
    return public(status) | {"nobody": 401} | exceptions


def writers(status=201, **exceptions):
    return anyone(status, auditor=403) | exceptions


def admins(status=200, **exceptions):
    return anyone(403, owner=status, admin=status, outsider=status) | exceptions


def own(status=200, **exceptions):
    """To everyone else it does not exist."""
    return anyone(404, member=status) | exceptions


def own_write(status=200, **exceptions):
    return own(status, auditor=403) | exceptions


def page(status=200, **exceptions):
    return public(status) | {"nobody": 302} | exceptions
