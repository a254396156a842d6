"""Reads JSON values out of a response body: server-sent events, or a plain JSON document."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, Final

from chat.provider.adapter import ProviderError
from profiles.strict_input import check_depth

DONE: Final = object()
DEEPEST = 300
"""Far more than any answer needs, and less than what exhausts the stack when a part is written again."""
_USUAL_EVENT = re.compile(rb"(?m)^(?:event: (?!error\n)[\w.]+\n)?data: (\{.{1,%d})\n\n" % (2 * DEEPEST - 1))
"""It is too short to be too deep."""
_parse = json.JSONDecoder(strict=False).raw_decode


def _decode(data: str) -> Any:
    """Parses a value that has no spaces around it."""
    value, end = _parse(data)
    if end < len(data):
        raise ValueError("More follows the value.")
    if len(data) > 2 * DEEPEST and data.count("[") + data.count("{") > DEEPEST:
        check_depth(value, DEEPEST)
    return value


def _usual_events(received: bytes) -> list[Any] | None:
    """Parses a read that holds only whole, short events in one go, which is several times quicker."""
    parts = _USUAL_EVENT.split(received)
    if any(parts[::2]) or b"\r" in received:
        return None
    try:
        values: list[Any] = json.loads(b"[%s]" % b",".join(parts[1::2]))
    except (ValueError, RecursionError):
        return None
    return values if len(values) == len(parts) // 2 else None


class EventReader:
    """Turns bytes into JSON values. Content types are often wrong, so the lines decide how they are read."""

    def __init__(self) -> None:
        self._unended: list[bytes] = []
        self._after_cr = False
        self._data: list[str] = []
        self._is_error = False

    def feed(self, received: bytes) -> Iterable[Any]:
        between_events = not (self._unended or self._data or self._is_error or self._after_cr)
        return (between_events and _usual_events(received)) or self._by_lines(received)

    def _by_lines(self, received: bytes) -> Iterator[Any]:
        if self._after_cr:
            received = received.removeprefix(b"\n")
        self._after_cr = received.endswith(b"\r")
        lines = received.splitlines()
        rest = lines.pop() if lines and not received.endswith((b"\n", b"\r")) else b""
        if lines and self._unended:
            lines[0] = b"".join([*self._unended, lines[0]])
            self._unended.clear()
        if rest:
            self._unended.append(rest)
        for line in lines:
            if line:
                if (value := self._line(line.decode(errors="replace"))) is not None:
                    yield value
            elif self._data:
                yield self._joined()
            else:
                self._is_error = False

    def close(self) -> Iterator[Any]:
        """What a body that ends without a blank line still holds."""
        try:
            yield from self.feed(b"\r\n\r\n")
        except ProviderError:
            return  # cut in mid-event, which the missing finish will show

    def _line(self, line: str) -> Any:
        if line.startswith("data:"):
            data = line[5:].strip()
        else:
            line = line.removeprefix("\ufeff")
            name, _, data = line.partition(":")
            if name == "event":
                self._is_error = data.strip() == "error"
            if name in ("", "event", "id", "retry"):
                return None
            self._is_error |= name == "error"
            data = (data if name in ("data", "error") else line).strip()
        if not self._data:
            if data == "[DONE]":
                return DONE
            if not data.startswith(("{", "[")):
                return self._value(data) if self._is_error and data else None
            # Not waiting for the blank line serves the hosts that send none.
            try:
                return self._value(_decode(data))
            except (ValueError, RecursionError):
                pass
        self._data.append(data)
        return None

    def _joined(self) -> Any:
        data, self._data = "\n".join(self._data).strip(), []
        try:
            return self._value(_decode(data))
        except (ValueError, RecursionError):
            # Skipping it would leave a hole in the answer that nobody sees.
            raise ProviderError(
                "bad_response",
                "The endpoint sent something that is not valid JSON. Try again, and if it keeps happening, "
                "check the profile's protocol and base URL.",
            ) from None

    def _value(self, value: Any) -> Any:
        if self._is_error:
            self._is_error = False
            return {"error": value}
        return value
