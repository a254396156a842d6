"""What a reader returns, and what it raises."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

MOST_WARNINGS, LONGEST_WARNING = 10, 300


@dataclass(frozen=True)
class Content:
    media_type: str
    text: str
    kind: str = "document"
    """Or "image", whose text is a `data:` URL."""
    warnings: Sequence[str] = ()
    """Sentences for the user and the model on what was not read, or may have been misread."""


class Unreadable(Exception):
    """Its text says why, and what the user can do."""


class TooLarge(Unreadable):
    def __init__(self, what: str, size: int) -> None:
        """`what` comes before the file's name, as in "The text of"."""
        super().__init__("It is too large.")
        self.what, self.size = what, size


PASSWORD = "It is protected by a password. Save a copy without one."
UNKNOWN_KIND = "It is not text, a picture or a kind of document that is read here. Save it as PDF or text."


class Warnings:
    """Collects what a reader passes over."""

    def __init__(self) -> None:
        self._sentences: dict[str, None] = {}
        self.skipped: Counter[str] = Counter()

    def add(self, sentence: str) -> None:
        self._sentences[" ".join(sentence.split())[:LONGEST_WARNING]] = None

    def skip(self, thing: str, description: str = "") -> str:
        """Counts a thing that is not read, and returns what stands for it in the text."""
        self.skipped[thing] += 1
        description = " ".join(description.split())
        return f"[{thing.capitalize()}, not read{': ' if description else ''}{description}]"

    def picture(self, description: str = "") -> str:
        return self.skip("picture", description)

    def sentences(self) -> list[str]:
        found = [
            f"1 {thing} was not read." if count == 1 else f"{count:,} {thing}s were not read."
            for thing, count in self.skipped.items()
        ] + list(self._sentences)
        if len(found) > MOST_WARNINGS:
            found[MOST_WARNINGS - 1 :] = [f"There are {len(found) - MOST_WARNINGS + 1} more such warnings."]
        return found


def joined(blocks: Iterable[str], limit: int, between: str = "\n\n") -> str:
    """Joins pages, paragraphs or rows, and stops as soon as they are above the limit."""
    kept, size = [], 0
    for block in blocks:
        kept.append(block)
        if (size := size + len(block)) > limit:
            raise TooLarge("The text of", size)
    return between.join(filter(str.strip, kept))
