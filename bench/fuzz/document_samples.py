"""Valid documents that use most of what their readers know.

In a part, only what stands between the two marks is changed as XML. FIRST and LAST lie outside, and must be
read whatever happens between them.
"""

from tests.support.files import SPACES, relations, run

FIRST, LAST, MARK = "Aardvark", "Zebra", "<!--zone-->"


def part(tag, changing, before="", after=""):
    return f"<{tag} {SPACES}>{before}{MARK}{changing}{MARK}{after}</{tag}>"


def links(**targets):
    return relations(**targets).replace("s>", f"s>{MARK}", 1).replace("</", f"{MARK}</")


def p(*inside):
    return f"<p>{''.join(inside)}</p>"


def field(instruction, result, data=""):
    begin, separate, end = (
        f'<r><fldChar fldCharType="{kind}">{data}</fldChar></r>' for kind in ("begin", "separate", "end")
    )
    return f"{begin}<r><instrText>{instruction}</instrText></r>{separate}{result}{end}"


def shape(text):
    return f'<sp><ph type="body"/><txBody>{p(run(text))}</txBody></sp>'


CHART = part(
    "chartSpace",
    """<title><t>Rain</t></title><ser><tx><v>Oslo</v></tx><cat><pt idx="0"><v>May</v></pt></cat>
    <val><pt idx="0"><v>5</v></pt></val></ser>""",
)
DRAWN = f"""<chart r:id="chart"/><relIds r:dm="diagram"/><pic><cNvPr descr="A roof"/></pic>
<tbl><tr><tc vMerge="1"/><tc>{shape("Cell")}</tc></tr></tbl>
<txBody><p><pPr lvl="1"><buAutoNum type="romanLc" startAt="2"/></pPr>
<r><rPr baseline="30%" strike="sng"><hlinkClick r:id="chart"/></rPr><t>2</t></r><br/></p></txBody>"""
DRAWN_PARTS = {"chart.xml": CHART, "diagram.xml": part("dataModel", p(run("Step")))}
DRAWN_LINKS = {"chart": "/chart.xml", "diagram": "/diagram.xml"}

WORD_BODY = f"""
<p><pPr><pStyle val="Clause"/><numPr><ilvl val="1"/><numId val="1"/></numPr><rPr><del/></rPr></pPr>
<ins>{run("not", '<vertAlign val="superscript"/>')}</ins><del><r><delText>always</delText></r></del></p>
<p><pPr><pStyle val="Clause"/></pPr>{field('HYPERLINK "https://example.com"', run("site"))}
{field("FORMDROPDOWN", "", '<ffData><ddList><result val="0"/><listEntry val="Red"/></ddList></ffData>')}
<r><sym font="Symbol" char="F06D"/><tab/><footnoteReference id="7"/><commentReference id="1"/></r>
<hyperlink r:id="header">{run("top")}</hyperlink>
<sdt><sdtPr><checkbox><checked val="1"/></checkbox></sdtPr></sdt>
<oMath><f><num>{run("a")}</num><den><rad><e>{run("2")}</e></rad></den></f></oMath></p>
<tbl><tr><trPr><gridBefore val="1"/></trPr><tc><tcPr><gridSpan val="2"/><vMerge/></tcPr>
{p(run("5"))}</tc></tr></tbl>
<p><r><AlternateContent><Choice><drawing><txbxContent>{p(run("Valve"))}</txbxContent>{DRAWN}</drawing></Choice>
<Fallback><pict/></Fallback></AlternateContent></r></p><altChunk r:id="inserted"/>"""
WORD = {
    "_rels/.rels": relations(officeDocument="main.xml"),
    "main.xml": part("document", WORD_BODY, f"<body>{p(run(FIRST))}", f"{p()}{p(run(LAST))}</body>"),
    "_rels/main.xml.rels": links(
        **{kind: f"{kind}.xml" for kind in ("styles", "numbering", "footnotes", "comments", "header")},
        **DRAWN_LINKS,
        inserted="inserted.txt",
    ),
    "styles.xml": part(
        "styles",
        """<style styleId="Clause"><basedOn val="Base"/><pPr><numPr><numId val="1"/></numPr></pPr></style>
        <style styleId="Base"><rPr><strike val="0"/></rPr></style>""",
    ),
    "numbering.xml": part(
        "numbering",
        """<abstractNum abstractNumId="0"><lvl ilvl="0"><start val="3"/><lvlText val="%1."/></lvl>
        <lvl ilvl="1"><numFmt val="lowerLetter"/><lvlRestart val="1"/>
        <lvlText val="%1(%2)"/></lvl></abstractNum>
        <num numId="1"><abstractNumId val="0"/>
        <lvlOverride ilvl="0"><startOverride val="2"/></lvlOverride></num>""",
    ),
    "footnotes.xml": part("footnotes", f'<footnote id="7">{p(run("Waived"))}</footnote>'),
    "comments.xml": part("comments", f'<comment id="1" author="A">{p(run("Why?"))}</comment>'),
    "header.xml": part("hdr", p(run("Draft"), field("PAGE", run("1")))),
    "inserted.txt": "Terms",
    **DRAWN_PARTS,
}

SLIDES = {
    "_rels/.rels": relations(officeDocument="main.xml"),
    "main.xml": part(
        "presentation",
        '<sldId r:id="slide"/>',
        '<sldIdLst><sldId r:id="first"/>',
        '<sldId r:id="last"/></sldIdLst>',
    ),
    "_rels/main.xml.rels": relations(first="first.xml", slide="slide.xml", last="last.xml"),
    "first.xml": f"<sld>{shape(FIRST)}</sld>",
    "last.xml": f"<sld>{shape(LAST)}</sld>",
    "slide.xml": part("sld", f"<cSld><bg><blip/></bg>{shape('Launch')}{DRAWN}</cSld>"),
    "_rels/slide.xml.rels": links(
        notesSlide="notes.xml", slideLayout="notes.xml", comments="comments.xml", **DRAWN_LINKS
    ),
    "notes.xml": part("notes", shape("In May")),
    "comments.xml": part("cmLst", "<cm><text>Why?</text></cm>"),
    **DRAWN_PARTS,
}

# A library reads a workbook's cells, so only the parts that we read ourselves have marks.
WORKBOOK = {
    "_rels/.rels": relations(officeDocument="xl/workbook.xml"),
    "xl/workbook.xml": f'<workbook {SPACES}><sheets><sheet name="S" r:id="worksheet"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": relations(worksheet="worksheets/a.xml"),
    "xl/worksheets/a.xml": f"""<worksheet><sheetData><row r="1"><c r="A1" t="str"><v>{FIRST}</v></c>
    <c r="B1" t="str"><v>{LAST}</v></c></row></sheetData></worksheet>""",
    "xl/worksheets/_rels/a.xml.rels": links(comments="/comments.xml", drawing="/drawing.xml"),
    "comments.xml": part("comments", f'<comment ref="A1">{run("Why?")}</comment>'),
    "drawing.xml": part("wsDr", DRAWN),
    "_rels/drawing.xml.rels": links(**DRAWN_LINKS),
    **DRAWN_PARTS,
}

OPEN_TABLE = """<table name="S"><table-row number-rows-repeated="2"><table-cell number-columns-repeated="2"/>
<table-cell value-type="float" value="7"><p>007</p></table-cell>
<table-cell value-type="percentage" value="0.07"><p>7%</p><annotation><p>Why?</p></annotation></table-cell>
<table-cell value-type="date" date-value="2020-01-02"/><table-cell formula="of:=A1"/></table-row></table>"""
OPEN_TEXT = f"""<h outline-level="2">Fees<s c="2"/><tab/></h><form><checkbox id="c" label="Fast"/></form>
<list style-name="L"><list-item start-value="2"><p>10<span style-name="T">6</span></p>
<list><list-item><p><a href="https://example.com">site</a>
<control control="c"/></p></list-item></list></list-item></list>
<p><note note-class="footnote"><p>Waived</p></note><frame><object href="./Formula"/></frame></p>
{OPEN_TABLE}"""
OPEN_PARTS = {
    "styles.xml": part(
        "document-styles",
        """<list-style name="L"><level level="1" num-format="a" start-value="1" display-levels="1"/>
        </list-style>
        <outline-style><level level="2" num-format="I" display-levels="2"/></outline-style>
        <style name="T" parent-style-name="L"><text-properties text-position="super 58%"/></style>
        <master-page><header><p>Draft</p></header></master-page>""",
    ),
    "Formula/content.xml": part("math", "<mfrac><mi>a</mi><msqrt><mn>2</mn></msqrt></mfrac>"),
}


def _sheet(text):
    return f"<table><table-row><table-cell><p>{text}</p></table-cell></table-row></table>"


OPENDOCUMENTS = [
    OPEN_PARTS
    | {"content.xml": part("document-content", changing, f"<body><{kind}>{first}", f"{last}</{kind}></body>")}
    for kind, changing, first, last in [
        ("text", OPEN_TEXT, p(FIRST), p(LAST)),
        ("spreadsheet", OPEN_TABLE, _sheet(FIRST), _sheet(LAST)),
    ]
]

WEB_PAGE = """<div style="display:none"><a href="https://example.com">site</a><sup>6</sup></div>
<ol start="3" type="i"><li value="4">One</li></ol><pre>if a:<br/>  b</pre><img alt="A roof" width="9"/>
<table><caption>Fees</caption><tr><td rowspan="2" colspan="2">A</td><td>1</td></tr><tr><td>2</td></tr></table>
<select><option selected="">Red</option></select><input type="checkbox"/>
<math><msup><mi>a</mi><mn>2</mn></msup></math>"""

NOTEBOOK_CELLS = [
    {"cell_type": "markdown", "source": ["# Rain\n"], "attachments": {"roof.png": {}}},
    {
        "cell_type": "code",
        "source": "plot()",
        "outputs": [
            {"text": ["12\n"]},
            {"data": {"image/png": "AAAA", "text/plain": ["<Figure>"]}},
            {"data": {"text/html": ["<b>5</b>"]}},
            {"data": {"text/latex": "x^2"}},
            {"ename": "ValueError", "evalue": "no", "traceback": ["line 1"]},
        ],
    },
]

MAIL_HEADERS = [
    ("From", '"Sales, North" <sales@example.com>'),
    ("To", "team: a@example.com, =?utf-8?q?Zo=C3=AB?= <b@[127.0.0.1]> (home);"),
    ("Date", "Wed, 21 Oct 2015 07:28:00 +0200"),
    ("Subject", "=?iso-8859-1?b?R3L832U=?="),
    ("Content-Type", 'multipart/mixed; boundary="cut"'),
]
MAIL_PARTS = [
    ("Content-Type", 'text/html; charset="iso-8859-1"'),
    ("Content-Transfer-Encoding", "quoted-printable"),
    ("Content-Disposition", "inline"),
    ("\n<p>Zo=EB pays</p>\n--cut\nContent-Type", "text/plain; name*0*=utf-8''a%20; name*1=b.txt"),
    ("Content-Disposition", "attachment; filename*=utf-8'en'a.txt"),
    ("\nTerms\n--cut\nContent-Type", "message/rfc822"),
    ("\nSubject", "Earlier"),
]
