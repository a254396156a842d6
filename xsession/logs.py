import logging
import re

LINK_SECRET = re.compile(r"(/(?:setup|invite|password)/)[\w.%-]{20,}")


class Formatter(logging.Formatter):
    """Keeps the secret part of a link out of the log: Django logs the path of a failed request."""

    def format(self, record: logging.LogRecord) -> str:
        return LINK_SECRET.sub(r"\1[secret]", super().format(record))
