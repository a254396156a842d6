"""The storage on S3. Only a server that uses it imports this, and boto3 with it."""

import posixpath

from storages.backends.s3 import S3Storage


class BucketStorage(S3Storage):  # type: ignore[misc]
    def read_start(self, name: str, size: int) -> bytes:
        """Asks for a range, since a file that is opened is downloaded whole."""
        stored = self.bucket.Object(posixpath.join(self.location, name))
        try:
            return bytes(stored.get(Range=f"bytes=0-{size - 1}")["Body"].read())
        except stored.meta.client.exceptions.NoSuchKey:
            raise FileNotFoundError(name) from None
