"""The storage on S3. Only a server that uses it imports this, and boto3 with it."""

import base64
import hashlib
import os
import posixpath
import tempfile
from collections.abc import Callable
from typing import IO, Any

from botocore.config import Config
from botocore.exceptions import ClientError
from django.conf import settings
from storages.backends.s3 import S3Storage


class BucketStorage(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # Many stores refuse the CRC checksums that boto3 adds by default. Its variables turn them on again.
        checksums = {
            name: "when_required"
            for name in ("request_checksum_calculation", "response_checksum_validation")
            if not os.environ.get(f"AWS_{name.upper()}")
        }
        self.client_config: Config = self.client_config.merge(Config(**checksums))

    def _create_session(self) -> Any:
        session = super()._create_session()
        for upload in ("PutObject", "UploadPart"):
            session.events.register(f"before-parameter-build.s3.{upload}", _add_md5)
        return session

    def read_range(self, name: str, offset: int, size: int) -> tuple[bytes, object]:
        """Asks for these bytes alone, since a file that is opened is downloaded whole."""
        stored = self.bucket.Object(posixpath.join(self.location, name))
        try:
            answer = stored.get(Range=f"bytes={offset}-{offset + size - 1}")
        except ClientError as error:
            if _code(error) == "InvalidRange":
                return b"", stored.e_tag
            if _code(error) == "NoSuchKey":
                raise FileNotFoundError(name) from None
            raise
        data = bytes(answer["Body"].read())
        # A server may ignore the range, and send everything.
        return data if "ContentRange" in answer else data[offset : offset + size], answer.get("ETag")

    def replace(self, name: str, write: Callable[[IO[bytes], IO[bytes]], None]) -> None:
        """Puts what `write(old, new)` makes in a file's place, unless the file is deleted meanwhile."""
        with self.open(name) as old, tempfile.TemporaryFile(dir=settings.XSESSION_DATA_DIR) as new:
            stored, version = old.obj, old.obj.e_tag
            try:
                write(old, new)
                new.seek(0)
                # This look is for servers that ignore the condition.
                stored.load()
                stored.put(Body=new, IfMatch=version)
            except ClientError:
                if not self.exists(name):
                    raise FileNotFoundError(name) from None
                raise


def _add_md5(params: dict[str, Any], **event: Any) -> None:
    """Adds the checksum that every store knows, and that a bucket with Object Lock insists on."""
    body, digest = params["Body"], hashlib.md5(usedforsecurity=False)
    start = body.tell()
    while piece := body.read(1 << 20):
        digest.update(piece)
    body.seek(start)
    params["ContentMD5"] = base64.b64encode(digest.digest()).decode()


def _code(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code"))
