"""Ways to change a valid sample. Each draws only from `chance`, so a seed always gives the same input."""

import io
import json
import zipfile
from copy import deepcopy
from xml.etree import ElementTree

NUMBERS = (0, -1, 1, 2**31, 2**63, -(2**63) - 1, 10**400, 0.5, 1e300, float("inf"), float("nan"))
TEXTS = ("", " ", "\0", "a\ud800", "\udc00", "İ中🦊\u202e", "{", "[]", "null", "../..", "x" * 300)
NUMERALS = (
    "",
    "0",
    "-1",
    "1.5",
    "1e999",
    "nan",
    "²",
    "zz",
    "D800",
    "FFFFFFFF",
    "99999",
    "9" * 30,
    "-" + "9" * 30,
)
BYTES = (b"\0", b"\xff", b"\r", b"\n", b"\n\n", b'"', b"\\", b"<", b"[", b"}", b"\xef\xbb\xbf", b"\xff" * 4)


def places(value, path=()):
    """Every `(path, value)` in a JSON value, the whole first. It does not follow very deep nesting."""
    yield path, value
    if isinstance(value, dict | list) and len(path) < 16:
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


def change_json(chance, sample):
    """Makes one to three changes inside a JSON value. What it moves or adds comes from the sample itself."""
    value, parts = deepcopy(sample), list(places(sample))[1:]
    for _ in range(chance.choice((1, 1, 2, 3))):
        if not (inner := list(places(value))[1:]):
            break
        (*above, key), old = chance.choice(inner)
        holder = value
        for step in above:
            holder = holder[step]
        (*_, other_key), other = chance.choice(parts)
        match chance.randrange(10):
            case 0:
                del holder[key]
            case 1 if isinstance(holder, dict):
                holder[chance.choice([str(other_key), chance.choice(TEXTS)])] = deepcopy(other)
            case 1:
                holder[key:key] = json.loads(f"[{','.join([json.dumps(old)] * chance.choice((1, 1, 30)))}]")
            case 2:
                holder[key] = deepcopy(other)
            case 3 | 4:
                holder[key] = deepcopy(
                    chance.choice([part for path, part in parts if path[-1] == key] or [0])
                )
            case 5 | 6 if isinstance(old, str):
                holder[key] = change_text(chance, old)
            case 7:
                for _ in range(chance.choice((1, 1, 20, 120))):
                    old = [old] if chance.random() < 0.5 else {str(key): old}
                holder[key] = old
            case _:
                holder[key] = chance.choice((None, None, True, False, [], {}, *NUMBERS, *TEXTS))
    return value


def change_text(chance, text):
    """Changes a string. JSON inside it is changed as JSON, and a long repeat shows a slow pattern."""
    if text.startswith('{"') and text.endswith("}") and chance.random() < 0.7:
        try:
            return encoded(change_json(chance, json.loads(text))).decode()
        except ValueError:
            pass
    start, end = sorted(chance.randint(0, len(text)) for _ in range(2))
    piece = text[start:end][:12]
    middle = chance.choice(("", piece * 2, piece * 3000, piece.upper(), *TEXTS[2:], *NUMERALS[2:]))
    return text[:start] + middle + text[chance.choice((start, end)) :]


def encoded(value):
    """Infinity is written as a number too large for a float, which is valid JSON."""
    return json.dumps(value).replace("Infinity", "1e999").encode()


def change_xml(chance, sample):
    """Makes one to three changes to a run of XML elements, which stays well formed."""
    root = ElementTree.fromstring(f"<zone>{sample.replace(' r:', ' r--')}</zone>")
    if not (parts := list(deepcopy(root).iter())[1:]):
        return sample
    values = [value for part in parts for value in part.attrib.values()] or [""]
    for _ in range(chance.choice((1, 1, 2, 3))):
        if not (pairs := [(parent, at) for parent in root.iter() for at in range(len(parent))]):
            break
        parent, at = chance.choice(pairs)
        element, other = parent[at], deepcopy(chance.choice(parts))
        match chance.randrange(11):
            case 0:
                del parent[at]
            case 1:
                parent[at : at + 1] = list(element)
            case 2:
                parent[at:at] = [deepcopy(element) for _ in range(chance.choice((1, 1, 30)))]
            case 3:
                element.insert(chance.randint(0, len(element)), other)
            case 4:
                element.tag = other.tag
            case 5:
                for _ in range(chance.choice((1, 1, 20))):
                    wrapper = ElementTree.Element(other.tag, other.attrib)
                    wrapper.append(parent[at])
                    parent[at] = wrapper
            case 6:
                element.text = chance.choice(NUMERALS)
            case _:
                element = chance.choice([each for each in root.iter() if each.attrib] or [element])
                name = chance.choice(element.keys() or ["val"])
                element.set(name, chance.choice(chance.choice((NUMERALS, NUMERALS, values))))
                if chance.random() < 0.15:
                    del element.attrib[name]
    return "".join(ElementTree.tostring(each, "unicode") for each in root).replace(" r--", " r:")


def change_bytes(chance, data):
    """Damages bytes as a disk, a network or a cut download might."""
    for _ in range(chance.choice((1, 1, 2, 4))):
        # A ZIP's table of contents is at its end.
        start = chance.randint(chance.choice((0, 0, max(len(data) - 200, 0))), len(data))
        end = start + chance.choice((1, 1, 4, 50))
        match chance.randrange(8):
            case 0:
                data = data[:start]
            case 1:
                data = data[:start] + data[end:]
            case 2:
                data = data[:end] + data[start:end] * chance.choice((1, 2000)) + data[end:]
            case 3:
                data = data[:start] + chance.choice(BYTES) + data[start:]
            case _:
                new = chance.choice(
                    (chance.choice(BYTES), chance.randbytes(1), bytes([chance.randrange(16)]))
                )
                data = data[:start] + new + data[start + len(new) :]
    return data


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """A ZIP that holds no time of day, so the same files give the same bytes."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as bundle:
        for name, data in files.items():
            bundle.writestr(zipfile.ZipInfo(name), data, method)
    return file.getvalue()
