"""Checks a case's export against its manifest and signature. It needs no database, settings or key ring."""

import hashlib
import json
import struct
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

FORMAT, VERSION = "xsession.case", 1
MANIFEST, SIGNATURE, SIGNER = "manifest.json", "manifest.sig", "signer.pem"
LARGEST = {MANIFEST: 1 << 29, SIGNATURE: 1 << 10, SIGNER: 1 << 10}
"""These are read whole, before anything vouches for them."""
UNICODE_PATH = 0x7075
"""An extra field of a ZIP entry: a version byte, a CRC-32, and a name."""


@dataclass
class Verdict:
    signer: str = ""
    manifest: dict[str, Any] = field(default_factory=dict)
    """Empty unless its signature holds."""
    problems: list[str] = field(default_factory=list)


class _Unverifiable(Exception):
    """Nothing further can be checked."""


def fingerprint_of(key: Ed25519PublicKey) -> str:
    """The SHA-256 of the key in DER, which OpenSSL can work out too."""
    der = key.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
    return hashlib.sha256(der).hexdigest()


def verify(file: Path | IO[bytes]) -> Verdict:
    verdict = Verdict()
    try:
        with zipfile.ZipFile(file) as bundle:
            _read_manifest(bundle, verdict)
            _check_files(bundle, verdict)
    except _Unverifiable as error:
        verdict.problems.append(str(error))
    except OSError as error:
        verdict.problems.append(f"It cannot be read: {error.strerror or error}.")
    except Exception as error:  # zipfile lets the errors of each decompressor through
        verdict.problems.append(f"It is damaged, or not a ZIP: {error}.")
    return verdict


def _read_manifest(bundle: zipfile.ZipFile, verdict: Verdict) -> None:
    manifest, signature, signer = (_read(bundle, name) for name in (MANIFEST, SIGNATURE, SIGNER))
    try:
        key = serialization.load_pem_public_key(signer)
        if not isinstance(key, Ed25519PublicKey):
            raise ValueError
    except (ValueError, UnsupportedAlgorithm):
        raise _Unverifiable(f"Changed: {SIGNER} is not an Ed25519 key.") from None
    try:
        key.verify(signature, manifest)
    except InvalidSignature:
        raise _Unverifiable(f"The signature does not hold: {MANIFEST}, or its key, was changed.") from None
    verdict.signer, stated = fingerprint_of(key), json.loads(manifest)
    if (stated.get("format"), stated.get("version")) != (FORMAT, VERSION):
        raise _Unverifiable("This version does not know its format. A newer xsession may.")
    verdict.manifest = stated


def _read(bundle: zipfile.ZipFile, name: str) -> bytes:
    if name not in bundle.namelist():
        raise _Unverifiable(f"Missing: {name}. It was removed, or this is not the export of a case.")
    if bundle.getinfo(name).file_size > LARGEST[name]:
        raise _Unverifiable(f"Changed: {name} is too large.")
    with bundle.open(name) as file:
        return file.read(LARGEST[name])


def _check_files(bundle: zipfile.ZipFile, verdict: Verdict) -> None:
    listed = {each["path"]: each for each in verdict.manifest["files"]}
    # Unpacking and packing again adds an empty entry for each folder.
    members = [info for info in bundle.infolist() if not info.is_dir() or info.file_size]
    counts = Counter(info.orig_filename for info in members)
    verdict.problems += [f"Missing: {name!r}" for name in listed if name not in counts]
    verdict.problems += [f"Added: a second {name!r}" for name, count in counts.items() if count > 1]
    for info in members:
        name = info.orig_filename
        if others := set(_unicode_paths(info)) - {name}:
            verdict.problems.append(f"Changed: {name!r} unpacks as {min(others)!r}")
        elif name in listed:
            if info.file_size != listed[name]["size"] or _sha256(bundle, info) != listed[name]["sha256"]:
                verdict.problems.append(f"Changed: {name!r}")
        elif name not in (MANIFEST, SIGNATURE):
            verdict.problems.append(f"Added: {name!r}")


def _unicode_paths(info: zipfile.ZipInfo) -> Iterator[str]:
    """The names in an entry's extra fields, which `unzip` prefers to the entry's own."""
    extra = info.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == UNICODE_PATH:
            yield extra[9 : 4 + size].decode(errors="replace") or info.orig_filename
        extra = extra[4 + size :]


def _sha256(bundle: zipfile.ZipFile, info: zipfile.ZipInfo) -> str:
    digest = hashlib.sha256()
    try:
        with bundle.open(info) as file:
            while piece := file.read(1 << 20):
                digest.update(piece)
    except zipfile.BadZipFile:
        return ""
    return digest.hexdigest()
