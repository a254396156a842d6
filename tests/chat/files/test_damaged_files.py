"""One bad value or part costs a file only that value or part."""

import json

import pytest

from chat.files.readers import web_page
from chat.files.readers.content import Unreadable
from tests.chat.files.test_readers import field, opendocument, p, read, row
from tests.support.files import run, word

BEGIN, END = (f'<r><fldChar fldCharType="{kind}"/></r>' for kind in ("begin", "end"))
HUGE = "9" * 30
BAD_GRID = f'<gridBefore val="-{HUGE}"/>'


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (p(run("a"), BEGIN) + p(run("b "), field("REF c", run("4"))), "a\n\nb 4"),
        (p(BEGIN, field("REF c", run("unshown")), END, run("a")), "a"),
        (p(run("5 "), '<r><sym font="Symbol" char="zz"/></r>'), "5 \ufffd"),
        (p(run("5 "), '<r><sym char="FFFFFFFF"/></r>'), "5 \ufffd"),
        (p(run("a")) + '<altChunk r:id="gone"/>', "a\n\n[Not read]"),
        (f"<tbl>{row(p(run('a')), p(run('b')), settings=BAD_GRID)}</tbl>", "a | b"),
    ],
)
def test_word_is_read_past_a_bad_value(body, text):
    assert read(word(body)).text == text


@pytest.mark.parametrize("part", ["styles", "numbering", "header", "footnotes", "comments"])
def test_a_damaged_part_is_named_and_the_body_is_read(part):
    found = read(word(p(run("Terms")), **{part: "<p>"}))

    assert found.text == "Terms"
    assert found.warnings == [f"A part of it is damaged or missing, and was not read: word/{part}.xml."]


@pytest.mark.parametrize(
    ("body", "why"), [("<p>", "damaged"), ("<p>" * 3000 + "</p>" * 3000, "nested")], ids=["cut", "deep"]
)
def test_a_body_that_cannot_be_read_is_refused_with_the_cause(body, why):
    with pytest.raises(Unreadable, match=why):
        read(word(body))


@pytest.mark.parametrize("times", ["0", "-1", "x", HUGE])
def test_opendocument_takes_a_bad_count_as_one_and_a_bad_number_as_it_is_shown(times):
    cell = (
        f'<table-cell number-columns-repeated="{times}" value-type="float" value="n/a"><p>07</p></table-cell>'
    )
    table = f'<table name="S"><table-row number-rows-repeated="{times}">{cell}</table-row></table>'

    assert read(opendocument(f"<spreadsheet>{table}</spreadsheet>")).text == "[Sheet 1: S]\n07"
    assert read(opendocument(f'<text><h outline-level="{times}">Fees</h></text>')).text == "Fees"


@pytest.mark.parametrize("times", [400, 3000])
def test_a_web_page_whose_tags_are_never_closed_keeps_its_words(times):
    found = read(b"<!DOCTYPE html>" + b"<div><font>a" * times + b"<script>track()</script><p>Last")

    assert found.text.split("\n") == [*"a" * times, "Last"]
    assert web_page.ONLY_WORDS in found.warnings


def test_a_notebook_shows_what_has_an_odd_shape():
    cells = [{"cell_type": "code", "source": ["x = ", 1], "outputs": ["2", {"text": {"a": 3}}]}, "Note"]

    found = read(json.dumps({"nbformat": 4, "cells": cells}).encode())

    assert found.text == '[Cell 1: code]\nx = 1\n[Output]\n2\n{"a": 3}\n\n[Cell 2: None]\nNote'


@pytest.mark.parametrize("to", ["team: a: b@example.com;;", "a@[1.2", 'a@example.com, "', "a@"])
def test_a_malformed_address_does_not_cost_the_mail(to):
    found = read(f"MIME-Version: 1.0\nTo: {to}\n\nPay by May\n".encode())

    assert (found.text[:4], found.text.split("\n\n")[1]) == ("To: ", "Pay by May")
