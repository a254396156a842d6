"""Reads text, code and CSV. It takes any file that no other reader knows."""

import io
from collections import Counter
from contextlib import suppress

from chat.files.readers.content import UNKNOWN_KIND, Content, Unreadable


def read(data: bytes, limit: int) -> Content:
    # UTF-8 is never guessed at: a detector takes a log with colours for binary, and "~{" for Chinese.
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
            return Content(_media_type(text), text)
    import chardet

    if not (encoding := chardet.detect(data, max_bytes=len(data), prefer_superset=True)["encoding"]):
        raise Unreadable(UNKNOWN_KIND)
    text = io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace").read()
    warnings = []
    if not encoding.lower().startswith("utf"):
        warnings.append(f"Its encoding was taken to be {encoding}. If letters are wrong, save it as UTF-8.")
    if "\ufffd" in text:
        warnings.append("Some of its characters could not be read, and stand as \ufffd.")
    return Content(_media_type(text), text, warnings=warnings)


def _media_type(text: str) -> str:
    """Knows a table with tabs, which Excel saves under a name that ends in .txt."""
    lines = text[:20_000].split("\n")[:-1][:50]
    tabs = Counter(line.count("\t") for line in lines if line.lstrip("\t").count("\t"))
    is_table = len(lines) > 4 and max(tabs.values(), default=0) > 0.8 * len(lines)
    return "text/tab-separated-values" if is_table else "text/plain"
