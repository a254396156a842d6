"""A log line, as text or as JSON, with the ids of the request or the job that caused it."""

import json
import logging
import re
from contextvars import ContextVar
from datetime import UTC, datetime

LINK_SECRET = re.compile(r"(/(?:setup|invite|password)/)[\w.%-]{20,}")


class Formatter(logging.Formatter):
    def __init__(self, *, as_json: bool, context: ContextVar[dict[str, str]]) -> None:
        super().__init__()
        self._as_json, self._context = as_json, context

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        # Django logs the path of a failed request, and a link's path holds its secret.
        message = LINK_SECRET.sub(r"\1[secret]", super().format(record))
        fields = self._context.get({}) | getattr(record, "fields", {})
        if self._as_json:
            line = {
                "time": time,
                "level": record.levelname.lower(),
                "logger": record.name,
                "message": message,
            }
            return json.dumps(line | fields, default=str)
        return " ".join(
            [time, record.levelname, f"{record.name}:", message, *(f"{k}={v}" for k, v in fields.items())]
        )
