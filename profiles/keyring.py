"""The keys that encrypt provider keys and files: from the environment, or from the key file."""

import base64
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.conf import settings

from profiles.files import write_private
from profiles.tenants.errors import Refusal

VARIABLE = "XSESSION_ENCRYPTION_KEYS"
NONCE_BYTES = 12

Ring = dict[str, bytes]
"""Keys by id, newest first."""


class KeyProblem(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__("encryption_key_unavailable", message, status=503)


def key_file() -> Path:
    return settings.XSESSION_DATA_DIR / "encryption.keys"


def uses_file() -> bool:
    return not settings.XSESSION_ENCRYPTION_KEYS and not settings.XSESSION_SCALED_OUT


def load() -> Ring:
    """Reads the keys. The file is read each time, so a rotation needs no restart."""
    if not uses_file():
        return parse(settings.XSESSION_ENCRYPTION_KEYS, VARIABLE)
    try:
        return parse(key_file().read_text(encoding="utf-8-sig", errors="replace"), str(key_file()))
    except OSError as error:
        raise KeyProblem(
            f"Cannot read the key file {key_file()} ({error.strerror}). Restore it from a backup."
        ) from None


def newest_id() -> str:
    return next(iter(load()))


def add_key_to_file() -> None:
    """Adds a new key. Older ones stay: backups, and rows not yet re-encrypted, need them."""
    exists = key_file().exists()
    keys = [AESGCM.generate_key(256), *(load().values() if exists else ())]
    write_file(keys, replace=exists)


def write_file(keys: Iterable[bytes], *, replace: bool) -> None:
    text = "".join(base64.urlsafe_b64encode(key).decode() + "\n" for key in keys)
    write_private(key_file(), text, replace=replace)


def seal(secret: str, *, bound_to: str) -> str:
    name, key = next(iter(load().items()))
    nonce = os.urandom(NONCE_BYTES)
    sealed = nonce + AESGCM(key).encrypt(nonce, secret.encode(), bound_to.encode())
    return f"v1.{name}.{base64.urlsafe_b64encode(sealed).decode()}"


def key_id(sealed: str) -> str:
    return sealed.partition(".")[2].partition(".")[0]


def unseal(sealed: str, *, bound_to: str) -> str:
    key = load().get(key_id(sealed))
    if key is None:
        raise missing_key(key_id(sealed))
    try:
        data = base64.urlsafe_b64decode(sealed.rpartition(".")[2])
        return AESGCM(key).decrypt(data[:NONCE_BYTES], data[NONCE_BYTES:], bound_to.encode()).decode()
    except (InvalidTag, ValueError):
        raise KeyProblem("The stored key is damaged or belongs to another row. Enter it again.") from None


def missing_key(name: str) -> KeyProblem:
    source = f"the key file {key_file()}" if uses_file() else VARIABLE
    return KeyProblem(
        f"Stored provider keys were encrypted with key {name}, which is not in {source}. Restore that from a "
        "backup. If it is lost for good, run `xsession rotate-keys --forget-unreadable` and enter them again."
    )


def parse(text: str, source: str) -> Ring:
    keys = {}
    for position, word in enumerate(text.replace(",", " ").split(), start=1):
        try:
            key = base64.urlsafe_b64decode(word.rstrip("=") + "==")
        except ValueError:
            key = b""
        if len(key) != 32:
            raise KeyProblem(
                f"Key {position} in {source} is not 32 bytes in URL-safe base64. Restore the right value."
            )
        keys[hashlib.sha256(key).hexdigest()[:8]] = key
    if not keys:
        raise KeyProblem(
            f"{source} holds no key, and one is required. Restore it or, for a new installation, make one "
            "with `openssl rand -base64 32 | tr +/ -_`."
        )
    return keys
