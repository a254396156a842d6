"""The operator's work on the keys of all stored files."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from django.conf import settings

from profiles import encrypted, keyring, storage
from profiles.folder import DRAFTS
from profiles.tenants.errors import Refusal


@dataclass
class FileRotation:
    rewritten: int = 0
    problems: list[str] = field(default_factory=list)


def rotate_files(*, decrypt: bool) -> FileRotation:
    """Gives each encrypted file the newest key, and each plain one too if files are to be encrypted.

    A file is replaced in one step, so this can stop anywhere. One that cannot be read is left as it is.
    """
    wanted, result = "" if decrypt else keyring.newest_id(), FileRotation()
    for name, key in _keys_of_files():
        if key != wanted and (key or settings.XSESSION_ENCRYPT_FILES):
            try:
                storage.rewrite(name, wanted)
                result.rewritten += 1
            except storage.Missing:
                pass
            except (encrypted.Damaged, keyring.KeyProblem) as refusal:
                result.problems.append(f"{name}: {refusal.message}")
            except Refusal as refusal:
                message = f"{name} could not be rewritten. {refusal.message} Run this again to go on."
                raise Refusal(refusal.code, message) from None
    return result


def require_no_encrypted_file() -> None:
    """Raises if a new key file would stand in for a lost one. A storage that is away stops nothing."""
    key = ""
    with suppress(Refusal):
        key = next((key for _, key in _keys_of_files() if key), "")
    if key:
        raise keyring.KeyProblem(
            f"Stored files were encrypted with key {key}, and the key file {keyring.key_file()} is missing. "
            "Restore it. If it is lost for good, run `xsession rotate-keys --forget-unreadable`."
        )


def _keys_of_files() -> Iterator[tuple[str, str]]:
    for name in storage.names():
        if not name.endswith(DRAFTS):
            with suppress(storage.Missing):
                yield name, storage.key_of(name)
