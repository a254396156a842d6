import json
from typing import IO, Any

from rest_framework import exceptions, parsers


class JSONParser(parsers.BaseParser):
    """Hands `json` the bytes, which it reads with or without a byte order mark."""

    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return json.load(stream)
        except (ValueError, RecursionError) as error:
            raise exceptions.ParseError(f"The body is not valid JSON: {error}") from None
