"""The ZIP of XML parts that an Office or OpenDocument file is."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring

from chat.files.readers.content import TooLarge, Warnings

MARKUP = 8
"""How many times the limit on text a part may take."""
DAMAGE = (ParseError, LookupError, ValueError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)
"""What a part raises that is missing, badly packed, not XML, or in an unknown encoding."""


class Relation(NamedTuple):
    kind: str
    target: str
    """A part's name, or an address."""


class Package:
    def __init__(self, data: bytes, limit: int) -> None:
        self.limit, self.warnings = limit, Warnings()
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._members = {info.filename.replace("\\", "/").lower(): info for info in self._zip.infolist()}
        self._relations: dict[str, dict[str, Relation]] = {}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._members

    def data(self, part: str) -> bytes:
        member = self._members[part.lower()]
        self._check(member)
        return self._zip.read(member)

    def check_sizes(self) -> None:
        """Refuses a file with a part that is too large, before a library unpacks it."""
        for member in self._members.values():
            self._check(member)

    def _check(self, member: zipfile.ZipInfo) -> None:
        if member.file_size // MARKUP > self.limit:
            raise TooLarge("Unpacked,", member.file_size // MARKUP)

    def xml(self, part: str) -> Element:
        """Parses a part that the rest can do without. A damaged one is empty, and is named in a warning."""
        try:
            return self.required_xml(part)
        except DAMAGE:
            self.note_damage(part)
            return Element("damaged")

    def note_damage(self, part: str) -> None:
        self.warnings.add(f"A part of it is damaged or missing, and was not read{': ' * bool(part)}{part}.")

    def required_xml(self, part: str) -> Element:
        """Parses a part and drops its namespaces, which are all that sets Strict files apart."""
        root = fromstring(self.data(part))
        for element in root.iter():
            element.tag = _local(element.tag)
            if element.keys():
                element.attrib = {_local(name): value for name, value in element.items()}
        return root

    def relations(self, part: str) -> dict[str, Relation]:
        if part not in self._relations:
            folder, name = posixpath.split(part)
            listing, found = posixpath.join(folder, "_rels", f"{name}.rels"), {}
            parse = self.xml if part else self.required_xml
            for entry in parse(listing) if listing in self else ():
                target = entry.get("Target", "")
                if entry.get("TargetMode") != "External":
                    target = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
                found[entry.get("Id", "")] = Relation(entry.get("Type", "").rpartition("/")[2], target)
            self._relations[part] = found
        return self._relations[part]

    def target(self, part: str, id: str | None) -> str:
        return self.relations(part).get(id or "", Relation("", "")).target

    def related(self, part: str, kind: str) -> list[str]:
        """Lists the parts of one kind that a part points at."""
        return [to.target for to in self.relations(part).values() if to.kind == kind and to.target in self]


@cache
def _local(name: str) -> str:
    namespace, _, local = name.rpartition("}")
    # An element may have both an id and a relationship's id.
    return f"r:{local}" if namespace.endswith("/relationships") and local[0].islower() else local


def value(element: Element | None, path: str, default: str = "") -> str:
    """Returns the `val` of the element at a path."""
    found = None if element is None else element.find(path)
    return default if found is None else found.get("val", default)


def is_on(element: Element | None) -> bool:
    return element is not None and element.get("val") not in ("0", "false", "off")


def whole(text: str | None, default: int = 0) -> int:
    """Reads a whole number of 32 bits, and gives the default for anything else."""
    try:
        number = int(text or "")
    except ValueError:
        return default
    return number if abs(number) < 2**31 else default


def decimal(text: str | bytes | None) -> float | None:
    try:
        return float(text or "")
    except ValueError:
        return None


def chosen(alternatives: Element) -> list[Element]:
    """Returns one of the versions that an `AlternateContent` holds of the same thing."""
    for version in alternatives:
        if any(element.tag in ("t", "chart", "relIds") for element in version.iter()):
            return list(version)
    return list(alternatives[-1]) if len(alternatives) else []


def outermost(element: Element, *tags: str) -> Iterator[Element]:
    """Finds elements at any depth, but not inside each other."""
    for child in chosen(element) if element.tag == "AlternateContent" else element:
        if child.tag in tags:
            yield child
        else:
            yield from outermost(child, *tags)
