"""What a reader returns, and what it raises."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Content:
    media_type: str
    text: str
    kind: str = "document"
    """Or "image", whose text is a `data:` URL."""


class Unreadable(Exception):
    """Its text says why, and what the user can do."""


class TooLarge(Exception):
    def __init__(self, what: str, size: int) -> None:
        """`what` comes before the file's name, as in "The text of"."""
        self.what, self.size = what, size


def joined(blocks: Iterable[str], limit: int) -> str:
    """Joins pages or paragraphs, and stops as soon as they are above the limit."""
    kept, size = [], 0
    for block in blocks:
        kept.append(block)
        if (size := size + len(block)) > limit:
            raise TooLarge("The text of", size)
    return "\n\n".join(filter(str.strip, kept))
