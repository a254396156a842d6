"""The one error type of the services. Each caller turns it into its own kind of answer."""

from collections.abc import Mapping


class Refusal(Exception):
    def __init__(
        self,
        code: str,
        message: str,
        *,
        status: int = 400,
        extra: Mapping[str, object] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.status = status
        self.extra = dict(extra or {})
        self.headers = dict(headers or {})

    def body(self) -> dict[str, object]:
        return {"code": self.code, "message": self.message, **self.extra}


def not_found(what: str) -> Refusal:
    """A 404, for a thing that is missing and for one that is someone else's alike."""
    return Refusal("not_found", f"No such {what}.", status=404)


def forbidden(message: str) -> Refusal:
    return Refusal("forbidden", message, status=403)


def invalid(field: str, message: str) -> Refusal:
    return Refusal("invalid", message, extra={"fields": {field: [message]}})
