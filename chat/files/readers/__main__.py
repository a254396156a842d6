"""The child process: reads a file from standard input, and writes a line of JSON and then the text.

Its arguments are the limits on the text's size, on CPU seconds and on memory, and 1 to keep a page's markup.
"""

import json
import os
import sys

from chat.core.text import UNSTORABLE
from chat.files import limits
from chat.files.readers import kinds
from chat.files.readers.content import TooLarge, Unreadable
from chat.files.readers.notation import PLACE


def main(limit: int, cpu_seconds: int, memory_bytes: int, keep_markup: int) -> None:
    limits.confine(cpu_seconds, memory_bytes)
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # what a library prints must not get into the answer
        header, text = _read(limit, bool(keep_markup))
        answer.write(json.dumps(header).encode() + b"\n")
        answer.write(text)


def _read(limit: int, keep_markup: bool) -> tuple[dict[str, object], bytes]:
    try:
        content = kinds.read(sys.stdin.buffer.read(), limit, keep_markup=keep_markup)
        warnings = [UNSTORABLE.sub("", warning) for warning in content.warnings]
        text = UNSTORABLE.sub("", content.text)
        if not PLACE.sub("", text).strip():
            raise Unreadable(" ".join(["It holds no text.", *warnings]))
        return {"kind": content.kind, "media_type": content.media_type, "warnings": warnings}, text.encode()
    except TooLarge as error:
        return {"too_large": error.what, "size": error.size}, b""
    except Unreadable as error:
        why = str(error)
    except MemoryError:
        why = "Reading it takes too much memory. Attach it in parts."
    return {"unreadable": why}, b""


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
