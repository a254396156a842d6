"""The child process: reads a file from standard input, and writes a line of JSON and then the text.

Its arguments are the limits on the text's size, on CPU seconds and on memory.
"""

import contextlib
import json
import os
import resource
import sys

from chat.core.text import UNSTORABLE
from chat.files.readers import image, pdf, plain, word
from chat.files.readers.content import TooLarge, Unreadable

READERS = (image.read, pdf.read, word.read, plain.read)
"""The first that knows a file reads it."""


def main(limit: int, cpu_seconds: int, memory_bytes: int) -> None:
    os.nice(10)
    _cap(resource.RLIMIT_CORE, 0)  # a core dump would hold the file
    _cap(resource.RLIMIT_CPU, cpu_seconds)
    _cap(resource.RLIMIT_AS, memory_bytes)
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # what a library prints must not get into the answer
        header, text = _read(limit)
        answer.write(json.dumps(header).encode() + b"\n")
        answer.write(text)


def _cap(what: int, most: int) -> None:
    # Refused where the server's own limit is lower already, and for memory on macOS.
    with contextlib.suppress(ValueError):
        resource.setrlimit(what, (most, resource.getrlimit(what)[1]))


def _read(limit: int) -> tuple[dict[str, object], bytes]:
    try:
        data = sys.stdin.buffer.read()
        content = next(filter(None, (read(data, limit) for read in READERS)))
        if not (text := UNSTORABLE.sub("", content.text)).strip():
            raise Unreadable("It holds no text.")
        return {"kind": content.kind, "media_type": content.media_type}, text.encode()
    except TooLarge as error:
        return {"too_large": error.what, "size": error.size}, b""
    except Unreadable as error:
        why = str(error)
    except MemoryError:
        why = "Reading it takes too much memory. Attach it in parts."
    except Exception:  # each parser has errors of its own, and lets built-in ones through
        why = "It is damaged, or is not text, PDF, DOCX or an image."
    return {"unreadable": why}, b""


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
