from typing import IO, Any

from rest_framework import exceptions, parsers

from profiles.strict_input import parse_json


class JSONParser(parsers.BaseParser):
    """Hands `json` the bytes, which it reads with or without a byte order mark."""

    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return parse_json(stream.read())
        except ValueError as error:
            raise exceptions.ParseError(f"The body is not valid JSON: {error}") from None
