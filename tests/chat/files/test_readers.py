"""What is read from each kind of file. The readers are called directly, with no child process."""

import base64
import io
import json
from email.message import EmailMessage

import pytest
from PIL import Image, ImageStat

from chat.files.readers import kinds, notation
from chat.files.readers.content import TooLarge
from tests.support.files import SCANNED, SPACES, at, pdf, png, relations, run, word, zipped


def read(data):
    return kinds.read(data, 1 << 20)


def p(*inside):
    return f"<p>{''.join(inside)}</p>"


def row(*cells, settings=""):
    return f"<tr><trPr>{settings}</trPr>{''.join(f'<tc>{cell}</tc>' for cell in cells)}</tr>"


def field(instruction, result, data=""):
    marks = [
        f'<r><fldChar fldCharType="{kind}">{data}</fldChar></r>' for kind in ("begin", "separate", "end")
    ]
    return f"{marks[0]}<r><instrText>{instruction}</instrText></r>{marks[1]}{result}{marks[2]}"


BOX = f"<txbxContent>{p(run('Valve B'))}</txbxContent>"
RAISED = '<vertAlign val="superscript"/>'
WORD = {
    "is not liable": p(
        run("is "), f"<ins>{run('not ')}</ins><del><r><delText>always </delText></r></del>", run("liable")
    ),
    "one line": p("<pPr><rPr><del/></rPr></pPr>", run("one "))
    + p(f"<moveFrom>{run('old')}</moveFrom>", run("line")),
    "☒ Express": p(f'<sdt><sdtPr><checkbox><checked val="1"/></checkbox></sdtPr></sdt>{run(" Express")}'),
    "☐ Insured": p(
        field(
            "FORMCHECKBOX", "", '<ffData><checkBox><default val="1"/><checked val="0"/></checkBox></ffData>'
        ),
        run(" Insured"),
    ),
    "[Not filled in: Name]": p(
        f"<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>{run('Name')}</sdtContent></sdt>"
    ),
    "[Text box: Valve B]": p(
        f"<r><AlternateContent><Choice><drawing>{BOX}</drawing></Choice>",
        f"<Fallback><pict>{BOX}</pict></Fallback></AlternateContent></r>",
    ),
    "Clause 4": p(run("Clause "), field("REF a", run("4"))),
    "10⁻¹² ~~900~~": p(run("10"), run("-1", RAISED), run("2", RAISED), run(" 900", "<strike/>")),
    "5 μg": p(run("5 "), '<r><sym font="Symbol" char="F06D"/></r>', run("g")),
    "((a+b)/2)": p(f"<oMath><f><num>{run('a+b')}</num><den>{run('2')}</den></f></oMath>"),
    " |  | 500": f"<tbl>{row(p(), p(run('500')), settings='<gridBefore val=' + repr('1') + '/>')}</tbl>",
    "a | b \\| c": f"<tbl>{row(p(run('a')), '<tbl>' + row(p(run('b')), p(run('c'))) + '</tbl>')}</tbl>",
}


@pytest.mark.parametrize("text", WORD)
def test_word_is_read_as_it_is_shown(text):
    assert read(word(WORD[text])).text == text


def test_word_numbers_its_clauses_and_keeps_its_notes():
    levels = '<lvl ilvl="0"><start val="3"/><lvlText val="%1."/></lvl>'
    levels += '<lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl>'
    clauses = (p(f'<pPr><numPr><ilvl val="{n}"/><numId val="1"/></numPr></pPr>', run("x")) for n in "01101")
    file = word(
        "".join(clauses) + p(run("Fee"), '<r><footnoteReference id="7"/><drawing><pic/></drawing></r>'),
        numbering=f'<abstractNum abstractNumId="0">{levels}</abstractNum>'
        '<num numId="1"><abstractNumId val="0"/></num>',
        footnotes=f'<footnote id="7">{p(run("Waived"))}</footnote>',
        header=p(run("DRAFT")),
    )

    found = read(file)

    assert found.text.split("\n\n") == [
        "[Header: DRAFT]",
        "3. x",
        "3(a) x",
        "3(b) x",
        "4. x",
        "4(a) x",
        "Fee[Footnote 1][Picture, not read]",
        "[Footnote 1: Waived]",
    ]
    assert found.warnings == ["1 picture was not read."]


def test_a_pdfs_values_stay_under_their_headings_in_whatever_order_they_were_drawn():
    cells = [
        (70, 700, "Item"),
        (70, 680, "Rent"),
        (70, 660, "Refund"),
        (200, 700, "Debit"),
        (260, 680, "800"),
        (300, 700, "Credit"),
        (360, 660, "120"),
    ]

    text = read(pdf("".join(at(*cell) for cell in cells))).text

    assert text == "[Page 1]\nItem | Debit | Credit\nRent | 800 | \nRefund |  | 120"


def test_a_pdfs_columns_of_prose_are_read_one_after_the_other():
    lines = [(x, 700 - 14 * n, f"Line {n} of the column that is at {x}") for x in (50, 320) for n in range(3)]

    assert read(pdf("".join(at(*line) for line in lines))).text.splitlines()[1:] == [
        line[2] for line in lines
    ]


def test_a_pdf_names_its_scanned_pages_and_no_text_passes_for_a_page_mark():
    found = read(pdf(at(50, 700, "[Page 9]"), SCANNED, SCANNED + at(50, 20, "Stamp"), ""))

    assert [mark[1] for mark in notation.PLACE.findall(found.text)] == ["1", "2", "3", "4"]
    assert found.warnings == [
        "Not read, being a scan or a picture: pages 2-3. Attach such a page as an image."
    ]


def test_a_pdf_form_gives_its_values():
    fields = [
        "/FT/Tx/T(name)/V(Mira)/Rect[150 692 280 714]",
        "/FT/Btn/T(urgent)/V/Yes/AS/Yes/AP<</N<</Yes 3 0 R>>>>/Rect[150 600 170 620]",
    ]

    text = read(pdf(at(50, 700, "Name:"), fields=fields)).text

    assert text == "[Page 1]\nName:  [name: Mira]\n[urgent: ☒ ticked]"


def cluster(x, letters):
    """Two glyphs that stand for these letters, as a browser prints them."""
    meant = letters.encode("utf-16-be").hex()
    return f"/Span<</ActualText<feff{meant}>>> BDC {at(x, 700, 'x')}{at(x + 6, 700, 'x')} EMC\n"


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (pdf(at(50, 700, "GF 250 EDCBA"), letters="מחירוגם"), "מחירו 250 גם"),
        (pdf(cluster(50, "कि") + cluster(62, "रा") + cluster(78, "दि") + cluster(90, "या")), "किरा दिया"),
        (pdf(at(50, 700, "10") + at(63.4, 705, "6", size=8) + at(72, 700, "cycles")), "10⁶ cycles"),
    ],
    ids=["hebrew", "hindi", "superscript"],
)
def test_a_pdfs_letters_come_in_the_order_in_which_they_are_read(file, text):
    assert read(file).text == f"[Page 1]\n{text}"


def test_a_workbook_keeps_percentages_errors_and_formulas_with_no_result():
    cells = '<c r="A1"><v>4210</v></c><c r="C1" s="1"><v>0.07</v></c><c r="D1" t="e"><v>#N/A</v></c>'
    cells += '<c r="E1"><f>A1*2</f><v/></c>'
    sheets = '<sheets><sheet name="Sales" sheetId="1" r:id="worksheet"/></sheets>'
    file = {
        "_rels/.rels": relations(officeDocument="xl/workbook.xml"),
        "xl/workbook.xml": f"<workbook {SPACES}>{sheets}</workbook>",
        "xl/_rels/workbook.xml.rels": relations(worksheet="worksheets/a.xml", styles="styles.xml"),
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="9"/></cellXfs></styleSheet>',
        "xl/worksheets/a.xml": f'<worksheet><sheetData><row r="1">{cells}</row></sheetData></worksheet>',
    }

    found = read(zipped(file))

    assert found.text == "[Sheet 1: Sales]\n4210 |  | 7% | #N/A | [Not calculated: =A1*2]"
    assert "no saved result" in found.warnings[0]


def test_a_slide_has_its_number_and_its_notes():
    def shape(text):
        return f'<sp><ph type="body"/><txBody>{p(run(text))}</txBody></sp>'

    file = {
        "_rels/.rels": relations(officeDocument="deck.xml"),
        "deck.xml": f"<presentation {SPACES}><sldIdLst>"
        '<sldId id="9" r:id="slide"/></sldIdLst></presentation>',
        "_rels/deck.xml.rels": relations(slide="slide.xml"),
        "slide.xml": f"<sld><grpSp>{shape('Launch')}</grpSp></sld>",
        "_rels/slide.xml.rels": relations(notesSlide="notes.xml"),
        "notes.xml": f"<notes>{shape('In May')}</notes>",
    }

    assert read(zipped(file)).text == "[Slide 1]\nLaunch\n[Notes: In May]"


def opendocument(body, styles=""):
    return zipped({"content.xml": f"<document-content>{styles}<body>{body}</body></document-content>"})


def test_opendocument_text_has_its_numbers_and_notes_and_no_deleted_text():
    styles = '<list-style name="L"><level level="1" num-format="a" num-suffix=")"/></list-style>'
    styles += '<style name="T"><text-properties text-position="super 58%"/></style>'
    body = "<tracked-changes><deletion><p>gone</p></deletion></tracked-changes>"
    body += '<list style-name="L"><list-item><p>10<span style-name="T">6</span></p></list-item><list-item>'
    body += "<p>Fee<note><note-citation>1</note-citation><note-body><p>Waived</p></note-body></note></p>"

    found = read(opendocument(f"<text>{body}</list-item></list></text>", styles))

    assert (found.text, found.warnings) == ("a) 10⁶\nb) Fee[Footnote: Waived]", [notation.TRACKED_CHANGES])


def test_an_opendocument_sheet_repeats_cells_within_the_limit():
    def sheet(rows):
        cells = '<table-cell number-columns-repeated="2"/><table-cell><p>7%</p></table-cell>'
        table = f'<table name="S"><table-row number-rows-repeated="{rows}">{cells}</table-row></table>'
        return opendocument(f"<spreadsheet>{table}</spreadsheet>")

    assert read(sheet(2)).text == "[Sheet 1: S]\n |  | 7%\n |  | 7%"
    with pytest.raises(TooLarge):
        read(sheet(10**9))


def test_a_web_page_is_its_text_unless_its_source_is_wanted():
    page = b"""<!-- saved --><!DOCTYPE html><title>Fees</title><script>track()</script><p>10<sup>6</sup>
    <del>900</del> <a href="https://example.com/a">caf&eacute;</a><ol start=3><li>One</ol>
    <table><tr><td rowspan=2>A<td>1<td><tr><td><td>2</table><pre>if a:\n  b</pre></html>Late"""

    assert read(page).text.splitlines() == [
        "Fees",
        "10⁶ ~~900~~ café (https://example.com/a)",
        "3. One",
        "A | 1 | ",
        "[as above] |  | 2",
        "if a:",
        "  b",
        "Late",
    ]
    assert kinds.read(page, 1000, keep_markup=True).text == page.decode()


def test_an_email_is_read_once_with_its_attachments():
    mail = EmailMessage()
    mail["Subject"] = "Grüße"
    mail.set_content("Zoë pays", cte="base64")
    mail.add_alternative("<p>Zoë pays</p>", subtype="html", charset="iso-8859-1")
    mail.add_attachment(word(p(run("Terms"))), "application", "octet-stream", filename="a.docx")
    mail.add_attachment(b"MZ\0\0", "application", "octet-stream", filename="b.exe")

    found = read(mail.as_bytes())

    assert found.text.split("\n\n") == [
        "Subject: Grüße",
        "Zoë pays",
        "[Attachment: a.docx]\nTerms",
        "[Attachment: b.exe]\n[Not read]",
    ]
    assert found.warnings[0].startswith("b.exe was not read.")


def test_a_notebook_leaves_its_base64_out():
    outputs = [{"text": ["12\n"]}, {"data": {"image/png": base64.b64encode(png()).decode()}}]
    book = {"nbformat": 4, "cells": [{"cell_type": "code", "source": ["plot()"], "outputs": outputs}]}

    assert read(json.dumps(book).encode()).text == "[Cell 1: code]\nplot()\n[Output]\n12\n[Picture, not read]"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("nom;ville\nHélène;Orléans\nAndré;Nîmes\n", "cp1252"),
        ("Имя;Город\nИван;Москва\nОльга;Казань\n", "cp1251"),
        ("名前,都市\n田中,東京\n", "cp932"),
        ("Name\tCity\nZoë\tKöln\n", "utf-16"),
        ("\x1b[31mred\x1b[0m ~{ab~}\n", "utf-8"),
        ("From: me\nAmount: 5\n\nA memo\n", "utf-8"),
    ],
)
def test_text_is_read_in_the_encoding_that_it_was_saved_in(text, encoding):
    found = read(text.replace("\n", "\r\n").encode(encoding))

    assert (found.text, bool(found.warnings)) == (text, encoding.startswith("cp"))


@pytest.mark.parametrize(
    ("mode", "ground", "ink", "shades"),
    [
        ("RGBA", (0, 0, 0, 0), "black", (0, 255)),
        ("LA", (0, 0), (255, 255), (48, 255)),
        ("I;16", 32896, 0, (0, 128)),
    ],
)
def test_a_picture_is_opaque_and_in_8_bits(mode, ground, ink, shades):
    picture = Image.new(mode, (8, 8), ground)
    picture.paste(Image.new(mode, (4, 4), ink))
    picture.save(file := io.BytesIO(), "png")

    shown = Image.open(io.BytesIO(base64.b64decode(read(file.getvalue()).text.partition(",")[2])))

    assert (shown.mode, ImageStat.Stat(shown).extrema[0]) == ("RGB", shades)
