"""The storage on S3. Only a server that uses it imports this, and boto3 with it."""

import posixpath
import tempfile
from collections.abc import Callable
from typing import IO

from botocore.exceptions import ClientError
from django.conf import settings
from storages.backends.s3 import S3Storage


class BucketStorage(S3Storage):  # type: ignore[misc]
    def read_start(self, name: str, size: int) -> bytes:
        """Asks for a range, since a file that is opened is downloaded whole."""
        stored = self.bucket.Object(posixpath.join(self.location, name))
        try:
            return bytes(stored.get(Range=f"bytes=0-{size - 1}")["Body"].read())
        except ClientError as error:
            if _code(error) == "InvalidRange":
                return b""
            if _code(error) == "NoSuchKey":
                raise FileNotFoundError(name) from None
            raise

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


def _code(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code"))
