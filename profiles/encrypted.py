"""The format of an encrypted file: a header that names the key and the file, then Cobblestone-256.

That is C2SP's chunked encryption, https://c2sp.org/chunked-encryption. `cryptography` writes it, but reads it
only from the start, so `Reader` opens single chunks as the specification describes.
"""

import hmac
import io
import logging
from typing import IO, Any

from cryptography.cobblestone import Cobblestone256Encryptor
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA512
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

from profiles import keyring
from profiles.tenants.errors import Refusal

logger = logging.getLogger(__name__)

MAGIC = b"xsession-encrypted/1 "
MARK_BYTES = len(MAGIC) + 8
"""The magic and the key's id."""
LONGEST_HEADER = 1100
NO_KEY = "--------"
"""The id of a key of zeros. It wraps a plain file that starts with the magic, as an uploaded backup does."""

CHUNK, TAG, SALT, COMMITMENT = 16384, 16, 24, 32
OPENING_BYTES = LONGEST_HEADER + SALT + COMMITMENT
"""The most that can come before the first chunk."""
DERIVATION = b"c2sp.org/chunked-encryption@v1+AEAD_AES_256_GCM\0"
CUT_SHORT = "it is cut short, or its end was changed"


class Damaged(Refusal):
    def __init__(self, cause: str) -> None:
        super().__init__("archive_damaged", f"The encrypted file is damaged: {cause}.", status=409)


def key_id(start: bytes) -> str:
    """Returns the id of the key that a file which starts so was written with, or "" for a plain file."""
    if not start.startswith(MAGIC):
        return ""
    return start[len(MAGIC) : MARK_BYTES].decode("ascii", "replace").ljust(8, "?")


def key_id_of(file: IO[bytes]) -> str:
    """`key_id` of an open file, which is left at its start."""
    file.seek(0)
    start = file.read(MARK_BYTES)
    file.seek(0)
    return key_id(start)


class Writer(io.RawIOBase):
    """Encrypts into `target`. Only `finish` ends the file, so that half of one never looks whole."""

    def __init__(self, target: IO[bytes], name: str, key: str) -> None:
        header = MAGIC + f"{key} {name}\n".encode()
        self._target, self._encryptor = target, Cobblestone256Encryptor(_input_key(key, None), header)
        target.write(header)

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._target.write(self._encryptor.update(data))
        return len(data)

    def finish(self) -> None:
        self._target.write(self._encryptor.finalize())


class Reader(io.RawIOBase):
    """Reads any part of an encrypted file, at the cost of that part. Closing it closes `source`."""

    def __init__(
        self, source: IO[bytes], name: str | None, ring: keyring.Ring | None = None, *, left_out: int = 0
    ) -> None:
        """`name` is what the file must have been written as. `ring` is by default the server's.

        `source` may lack the first `left_out` chunks. Positions then count from the first that it has.
        """
        self._source, self._position, self._left_out = source, 0, left_out
        source.seek(0)
        line, ended, _ = source.read(LONGEST_HEADER).partition(b"\n")
        if not ended:
            raise Damaged("it is cut short, or its header was changed")
        written_as = line[MARK_BYTES + 1 :].decode(errors="replace")
        if name is not None and written_as != name:
            # The other name may be another tenant's, so only the log has it.
            logger.warning("The file %s was written as %r", name, written_as)
            raise Damaged("another file was put in its place")

        header = line + ended
        self._first = len(header) + SALT + COMMITMENT
        self._last, rest = divmod(source.seek(0, io.SEEK_END) - self._first, CHUNK + TAG)
        if self._last < 0:
            raise Damaged(CUT_SHORT)
        self._size = self._last * CHUNK + max(rest - TAG, 0)

        source.seek(len(header))
        salt, commitment = source.read(SALT), source.read(COMMITMENT)
        derivation = HKDFExpand(SHA512(), 32 + 12 + COMMITMENT, DERIVATION + salt + header)
        derived = derivation.derive(_input_key(key_id(header), ring))
        if not hmac.compare_digest(derived[44:], commitment):
            raise Damaged("its header was changed")
        self._cipher, self._nonce = AESGCM(derived[:32]), int.from_bytes(derived[32:44])

    def check_end(self) -> None:
        """Raises unless the file has the length that it was written with."""
        self._chunk(self._last)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError("cannot seek before the start")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        number, skipped = divmod(min(self._position, self._size), CHUNK)
        piece = self._chunk(number)[skipped : skipped + len(buffer)]
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)

    def close(self) -> None:
        super().close()
        self._source.close()

    def _chunk(self, number: int) -> bytes:
        self._source.seek(self._first + number * (CHUNK + TAG))
        sealed = self._source.read(CHUNK + TAG)
        try:
            return self._cipher.decrypt((self._nonce ^ (self._left_out + number)).to_bytes(12), sealed, None)
        except InvalidTag:
            changed = f"it was changed after byte {(self._left_out + number) * CHUNK:,}"
            raise Damaged(CUT_SHORT if number == self._last else changed) from None


def plain(source: IO[bytes], name: str | None, ring: keyring.Ring | None = None) -> IO[bytes]:
    """Gives a file's content, whether it is encrypted or not. It takes `source` over, to close it."""
    try:
        if not key_id_of(source):
            return source
        reader = Reader(source, name, ring)
        reader.check_end()
    except BaseException:
        source.close()
        raise
    return io.BufferedReader(reader, CHUNK)


def stored_bytes_for(size: int) -> int:
    """How much of a stored file's start `plain_start` needs, to give `size` bytes."""
    return OPENING_BYTES + (size // CHUNK + 1) * (CHUNK + TAG)


def plain_start(start: bytes, name: str, size: int) -> bytes:
    if not key_id(start):
        return start[:size]
    with io.BufferedReader(Reader(io.BytesIO(start), name), CHUNK) as file:
        return file.read(size)


def stored_range(start: bytes, offset: int, size: int) -> tuple[int, int]:
    """Returns the offset and size of the stored bytes that hold a range, given the file's start."""
    if not key_id(start):
        return offset, size
    first, last = offset // CHUNK, (offset + size) // CHUNK
    return len(_opening(start)) + first * (CHUNK + TAG), (last - first + 1) * (CHUNK + TAG)


def plain_range(start: bytes, stored: bytes, name: str, offset: int, size: int) -> bytes:
    """Gives a range of the content, from the bytes that `stored_range` named."""
    if not key_id(start):
        return stored
    left_out, skipped = divmod(offset, CHUNK)
    reader = Reader(io.BytesIO(_opening(start) + stored), name, left_out=left_out)
    with io.BufferedReader(reader, CHUNK) as file:
        return file.read(skipped + size)[skipped:]


def _opening(start: bytes) -> bytes:
    return start[: start.find(b"\n") + 1 + SALT + COMMITMENT]


def _input_key(id: str, ring: keyring.Ring | None) -> bytes:
    """Derives a key for files alone, since the ring's own keys encrypt secrets."""
    if id == NO_KEY:
        return bytes(32)
    if (key := (keyring.load() if ring is None else ring).get(id)) is None:
        if id.strip("0123456789abcdef"):
            raise Damaged("its header was changed")
        raise keyring.KeyProblem(
            f"The file was encrypted with key {id}, which is not in the server's key ring. "
            "An operator can put that key back."
        )
    return hmac.digest(key, b"xsession files", "sha256")
