"""Attached files. The readers run in this process, where a user's file gets a child process."""

from functools import partial
from zipfile import ZIP_DEFLATED, ZIP_STORED

from bench.fuzz import document_samples as samples
from bench.fuzz.document_samples import FIRST, LAST, MARK
from bench.fuzz.mutations import change_bytes, change_json, change_text, change_xml, encoded, zipped
from chat.files.readers import kinds
from chat.files.readers.content import TooLarge, Unreadable

LIMIT = 1 << 20
MAIN_PARTS = ("main.xml", "content.xml")


def _check(data, *, whole):
    """`whole` says that FIRST and LAST are untouched, and so must be read."""
    try:
        content = kinds.read(data, LIMIT)
    except TooLarge:
        return "refused"
    except Unreadable as error:
        if whole:
            raise error.__cause__ or error from None
        return "refused"
    assert len(content.text) < 2 * LIMIT
    assert not whole or (FIRST in content.text and LAST in content.text), "Good text was lost"
    return "read"


def package(choices, chance):
    parts = dict(chance.choice(choices))
    name = chance.choice([name for name, text in parts.items() if MARK in text])
    how = chance.choice(("xml",) * 7 + ("bytes", "gone", "zip"))
    if how == "xml":
        if chance.random() < 0.5:
            name = max(parts, key=lambda name: len(parts[name]) * (MARK in parts[name]))
        before, zone, after = parts[name].split(MARK)
        parts[name] = before + change_xml(chance, zone) + after
    elif how == "bytes":
        parts[name] = change_bytes(chance, parts[name].encode())
    elif how == "gone":
        del parts[name]
    data = zipped(parts, ZIP_DEFLATED if how == "zip" else ZIP_STORED)
    if how == "zip":
        # Without its signature it is no ZIP, and the slow detector of encodings would get it.
        data = data[:4] + change_bytes(chance, data[4:])
    return data, partial(_check, data, whole=how == "xml" or (how != "zip" and name not in MAIN_PARTS))


def web_page(chance):
    unclosed = chance.choice(("<font>", "<div>", "<table><tr><td>")) * chance.choice((0,) * 60 + (400, 3000))
    data = (
        f"<!DOCTYPE html><p>{FIRST}</p>{change_xml(chance, samples.WEB_PAGE)}{unclosed}<p>{LAST}</p>".encode()
    )
    return data, partial(_check, data, whole=True)


def notebook(chance):
    first, last = ({"cell_type": "code", "source": [text]} for text in (FIRST, LAST))
    data = encoded({"nbformat": 4, "cells": [first, *change_json(chance, samples.NOTEBOOK_CELLS), last]})
    return data, partial(_check, data, whole=True)


def mailbox(chance):
    lines = [*samples.MAIL_HEADERS, ("\n--cut\nX-Part", "1"), *samples.MAIL_PARTS]
    name, value = lines[at := chance.randrange(len(lines))]
    cut = chance.randint(0, len(value))
    signs = value[:cut] + chance.choice('"(<[@:;,.\\*=') + value[cut + chance.choice((0, 1, 99)) :]
    lines[at] = name, chance.choice((signs, change_text(chance, value)[:1500]))
    changed = "".join(f"{name}: {value}\n" for name, value in lines) + "\nOld\n--cut--"
    opening = "From a@example.com Wed Oct 21 07:28:00 2015\nMIME-Version: 1.0\n"
    text = "".join(f"{opening}{message}\n" for message in (f"\n{FIRST}", changed, f"\n{LAST}"))
    return (data := text.encode(errors="surrogatepass")), partial(_check, data, whole=True)


TARGETS = {
    "file-word": partial(package, [samples.WORD]),
    "file-slides": partial(package, [samples.SLIDES]),
    "file-workbook": partial(package, [samples.WORKBOOK]),
    "file-opendocument": partial(package, samples.OPENDOCUMENTS),
    "file-web-page": web_page,
    "file-notebook": notebook,
    "file-mail": mailbox,
}
