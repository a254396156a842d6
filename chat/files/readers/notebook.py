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


def _cell(number: int, given: object, warnings: Warnings) -> str:
    cell = given if isinstance(given, dict) else {"source": given}
    blocks = [f"[Cell {number}: {cell.get('cell_type')}]", _text(cell.get("source") or cell.get("input"))]
    blocks += map(warnings.picture, _members(cell.get("attachments")))
    outputs = listed if isinstance(listed := cell.get("outputs"), list) else [listed]
    if printed := [text for output in outputs for text in _output(output, warnings)]:
        blocks += ["[Output]", *printed]
    return INLINE_DATA.sub(lambda _: warnings.picture(), COLOURS.sub("", notation.lines(blocks)))


def _output(given: object, warnings: Warnings) -> Iterator[str]:
    output = given if isinstance(given, dict) else {"text": given}
    forms = _members(output.get("data"))
    if "ename" in output:
        yield _text(output.get("traceback"), "\n") or f"{output['ename']}: {output.get('evalue')}"
    elif "png" in output or any(kind.startswith("image/") for kind in forms):
        yield warnings.picture(_text(forms.get("text/plain")))
    elif marked_up := forms.get("text/markdown") or forms.get("text/latex"):
        yield _text(marked_up)
    elif shown := web_page.text_of(_text(forms["text/html"]), warnings) if forms.get("text/html") else "":
        yield shown
    elif printed := output.get("text") or forms.get("text/plain"):
        yield _text(printed).rstrip()
    elif output.get("data"):
        yield warnings.skip("interactive output")


def _text(value: object, between: str = "") -> str:
    """Reads a string or a list of lines. Anything else in their place is shown as JSON."""
    lines = (line for line in (value if isinstance(value, list) else [value]) if line is not None)
    return between.join(
        line if isinstance(line, str) else json.dumps(line, ensure_ascii=False) for line in lines
    )


def _members(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
