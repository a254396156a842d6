"""Small files of each kind that can be attached."""

import io
import zipfile

from PIL import Image

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SPACES = f'xmlns="urn:main" xmlns:r="{RELATIONS}"'


def png(colour="red", size=(8, 8)):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), "png")
    return file.getvalue()


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
        for name, text in parts.items():
            packed.writestr(name, text)
    return file.getvalue()


def relations(**targets):
    """Each has its kind as its id."""
    entries = (
        f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="{to}"/>' for kind, to in targets.items()
    )
    return f"<Relationships>{''.join(entries)}</Relationships>"


def run(text, look=""):
    return f"<r><rPr>{look}</rPr><t>{text}</t></r>"


def word(body, **parts):
    return zipped(
        {
            "_rels/.rels": relations(officeDocument="word/document.xml"),
            "word/document.xml": f"<document {SPACES}><body>{body}</body></document>",
            "word/_rels/document.xml.rels": relations(**{kind: f"{kind}.xml" for kind in parts}),
            **{f"word/{kind}.xml": f"<{kind} {SPACES}>{xml}</{kind}>" for kind, xml in parts.items()},
        }
    )


SCANNED = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q"


def at(x, y, text, size=12):
    return f"BT /F1 {size} Tf {x} {y} Td ({text}) Tj ET\n"


def pdf(*pages, fields=(), letters=""):
    """Each page is its drawing commands. `letters` are what the font's A, B, C and so on stand for."""
    meant = "".join(f"<{65 + n:02x}> <{ord(letter):04x}>\n" for n, letter in enumerate(letters))
    mapping = f"begincmap {len(letters)} beginbfchar {meant} endbfchar endcmap"
    font = (
        f"<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica{'/ToUnicode 3 0 R' * bool(letters)}>>>>>>"
    )
    widgets = " ".join(f"{4 + n} 0 R" for n in range(len(fields)))
    first = 4 + len(fields)
    kids = " ".join(f"{first + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{f'/AcroForm<</Fields[{widgets}]>>' * bool(fields)}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<</Length {len(mapping)}>>\nstream\n{mapping}\nendstream",
        *(f"<</Type/Annot/Subtype/Widget{field}>>" for field in fields),
    ]
    for stream in pages:
        page = f"/MediaBox[0 0 600 800]/Contents {len(objects) + 2} 0 R/Resources{font}/Annots[{widgets}]"
        objects += [
            f"<</Type/Page/Parent 2 0 R{page}>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF"
    return (text + table + trailer).encode()
