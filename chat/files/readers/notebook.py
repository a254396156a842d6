"""Reads a Jupyter notebook: its cells and their printed output, without the pictures' base64."""

import json
import re
from collections.abc import Iterator
from typing import Any

from chat.files.readers import notation, web_page
from chat.files.readers.content import Content, Warnings, joined

INLINE_DATA = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]{100,}")
COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def read(data: bytes, limit: int) -> Content | None:
    if b'"nbformat"' not in data:
        return None
    try:
        book = json.loads(data)
    except ValueError:
        return None
    match book:
        case {"nbformat": _, "cells": [*cells]} | {"nbformat": _, "worksheets": [{"cells": [*cells]}]}:
            warnings = Warnings()
            text = joined((_cell(number, cell, warnings) for number, cell in enumerate(cells, 1)), limit)
            return Content("application/x-ipynb+json", text, warnings=warnings.sentences())
    return None


def _cell(number: int, cell: dict[str, Any], warnings: Warnings) -> str:
    blocks = [
        f"[Cell {number}: {cell.get('cell_type')}]",
        "".join(cell.get("source") or cell.get("input") or ""),
    ]
    blocks += [warnings.picture(name) for name in cell.get("attachments") or ()]
    if printed := [text for output in cell.get("outputs") or () for text in _output(output, warnings)]:
        blocks += ["[Output]", *printed]
    return INLINE_DATA.sub(lambda _: warnings.picture(), COLOURS.sub("", notation.lines(blocks)))


def _output(output: dict[str, Any], warnings: Warnings) -> Iterator[str]:
    forms = output.get("data") or {}
    if "ename" in output:
        yield "\n".join(output.get("traceback") or [f"{output['ename']}: {output.get('evalue')}"])
    elif "png" in output or any(kind.startswith("image/") for kind in forms):
        yield warnings.picture("".join(forms.get("text/plain", "")))
    elif marked_up := forms.get("text/markdown") or forms.get("text/latex"):
        yield "".join(marked_up)
    elif shown := web_page.text_of("".join(forms["text/html"]), warnings) if forms.get("text/html") else "":
        yield shown
    elif printed := output.get("text") or forms.get("text/plain"):
        yield "".join(printed).rstrip()
    elif forms:
        yield warnings.skip("interactive output")
