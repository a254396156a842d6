"""Tells the kinds of Office and OpenDocument file apart."""

import io

from chat.files.readers import opendocument, slides, word, workbook
from chat.files.readers.content import PASSWORD, UNKNOWN_KIND, Content, Unreadable
from chat.files.readers.package import Package

OLD_FORMATS = {
    "EncryptedPackage": PASSWORD,
    "WordDocument": "It is in Word's old format. Save it as DOCX or PDF.",
    "PowerPoint Document": "It is in PowerPoint's old format. Save it as PPTX or PDF.",
    "__properties_version1.0": "It is in Outlook's own format. Save it as EML or PDF.",
}
"""By the name of a stream in the file."""


def read(data: bytes, limit: int) -> Content | None:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return _read_compound_file(data, limit)
    if not data.startswith(b"PK\x03\x04"):
        return None
    package = Package(data, limit)
    if "content.xml" in package:
        return opendocument.read(package)
    for part in package.related("", "officeDocument"):
        if part.endswith(".bin"):
            package.check_sizes()
            return workbook.read_binary(data, limit)
        match (root := package.required_xml(part)).tag:
            case "document":
                return word.read(package, part, root)
            case "presentation":
                return slides.read(package, part, root)
            case "workbook":
                return workbook.read(data, package, part, root)
    raise Unreadable(UNKNOWN_KIND)


def _read_compound_file(data: bytes, limit: int) -> Content:
    import olefile

    streams = olefile.OleFileIO(io.BytesIO(data))
    for name, why in OLD_FORMATS.items():
        if streams.exists(name):
            raise Unreadable(why)
    if streams.exists("Workbook") or streams.exists("Book"):
        return workbook.read_binary(data, limit)
    raise Unreadable(UNKNOWN_KIND)
