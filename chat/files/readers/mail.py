"""Reads e-mail (EML, mbox) with its attachments, and a web page saved as one file (MHTML)."""

import re
from collections.abc import Iterator
from typing import Any

from chat.core.text import UNSTORABLE
from chat.files.readers import notation, plain, web_page
from chat.files.readers.content import Content, Unreadable, Warnings, joined
from chat.files.readers.embedded import read_embedded

HEADERS = re.compile(rb"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+\r?\n")
MACHINE_MADE = re.compile(rb"^(?:message-id|mime-version|received|content-transfer-encoding):", re.I | re.M)
"""A memo that only begins like a message has none of these, and is plain text."""
NEXT_IN_MAILBOX = re.compile(rb"^From \S+ +\w{3} \w{3} [ \d]\d \d.*\n", re.MULTILINE)
SHOWN = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")


def read(data: bytes, limit: int) -> Content | None:
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not (headers := HEADERS.match(data[:200_000])) or not MACHINE_MADE.search(headers[0]):
        return None
    from email import message_from_bytes, policy

    warnings, lenient = Warnings(), policy.default.clone(header_factory=_header)
    sources = filter(None, NEXT_IN_MAILBOX.split(data)) if data.startswith(b"From ") else [data]
    messages = (message_from_bytes(source, policy=lenient) for source in sources)
    text = joined((block for message in messages for block in _message(message, limit, warnings)), limit)
    return Content("message/rfc822", text, warnings=warnings.sentences())


def _header(name: str, value: str) -> Any:
    """Parses a header. One that is too malformed for that is kept as it was written."""
    from email.policy import default

    try:
        return default.header_factory(name, value)
    except Exception:  # the parser of addresses and parameters lets built-in errors through
        return UNSTORABLE.sub("\ufffd", value)


def _message(message: Any, limit: int, warnings: Warnings) -> Iterator[str]:
    yield notation.lines(f"{name}: {text}" for name in SHOWN for text in message.get_all(name, []))
    yield from _part(message, limit, warnings)


def _part(part: Any, limit: int, warnings: Warnings) -> Iterator[str]:
    kind, name = part.get_content_type(), " ".join((part.get_filename() or "").split())
    if kind == "message/rfc822" and part.is_multipart():
        yield "[Attached message]"
        yield from _message(part.get_payload(0), limit, warnings)
    elif kind == "message/delivery-status":
        yield "".join(map(str, part.get_payload()))
    elif part.is_multipart():
        parts = part.get_payload()
        if kind == "multipart/alternative":
            # A mail program shows the last version that it can. An invitation comes beside it.
            invitations = [each for each in parts if each.get_content_type() == "text/calendar"]
            versions = [each for each in parts if each not in invitations]
            rich = [
                each for each in versions if each.is_multipart() or each.get_content_type() == "text/html"
            ]
            parts = (rich or versions)[-1:] + invitations
        elif kind == "multipart/related":
            # A page's styles and fonts say nothing, and its pictures are counted where they are shown.
            parts = parts[:1] + [each for each in parts[1:] if _stands_alone(each)]
        for each in parts:
            yield from _part(each, limit, warnings)
    elif kind in ("text/plain", "text/html") and not name:
        text = _decoded(part, limit, warnings)
        yield web_page.text_of(text, warnings) if kind == "text/html" else text.strip()
    elif not kind.endswith("-signature"):
        name, data = name or f"A part of type {kind}", part.get_payload(decode=True)
        yield f"[Attachment: {name}]\n{read_embedded(name, data, limit, warnings)}"


def _stands_alone(part: Any) -> bool:
    pointed_at = part["Content-ID"] or part["Content-Location"]
    is_attachment = part.get_content_disposition() == "attachment"
    return bool(is_attachment or not pointed_at or part.get_content_type() == "text/html")


def _decoded(part: Any, limit: int, warnings: Warnings) -> str:
    data: bytes = part.get_payload(decode=True)
    charset = part.get_content_charset() or "ascii"
    try:
        # Mail programs say Latin-1 and mean Windows-1252, as the web does.
        return data.decode("cp1252" if charset == "iso-8859-1" else charset).replace("\r\n", "\n")
    except (LookupError, ValueError):
        pass
    try:
        content = plain.read(data, limit)
    except Unreadable:
        return warnings.skip("damaged part")
    for warning in content.warnings:
        warnings.add(warning)
    return content.text
