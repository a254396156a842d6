from profiles.tenant_policy import BLOCKED
from profiles.tenants.errors import Refusal

UNREACHABLE = "tool_server_unreachable"
UNAUTHORIZED = "authorization_required"
WRONG_PATH = "not_an_mcp_endpoint"
BAD_ANSWER = "tool_server_error"
TOO_LARGE = "tool_result_too_large"


class ToolProblem(Refusal):
    """An exchange with a tool server that went wrong. Its message is fit for the user."""

    def __init__(self, code: str, message: str, *, turned_away: bool = False, challenge: str = "") -> None:
        super().__init__(code, message, status=403 if code == BLOCKED else 400)
        self.turned_away = turned_away
        """It is certain that the server did not act on the request."""
        self.challenge = challenge
        """The WWW-Authenticate header of a 401."""
