"""An answer while it arrives, on the web side: put together from broadcasts and checkpoints."""

import time
from dataclasses import dataclass, field

from chat.models import Message

MOST_EARLY_PIECES = 400


@dataclass
class LiveText:
    text: str = ""
    early: dict[int, str] = field(default_factory=dict)
    """Pieces that came after a lost one, by offset. They wait for a checkpoint to fill the gap."""

    def add(self, offset: int, piece: str) -> None:
        if offset > len(self.text):
            self.early[offset] = piece
            if len(self.early) > MOST_EARLY_PIECES:
                del self.early[min(self.early)]
            return
        self.text += piece[len(self.text) - offset :]
        for start in sorted(self.early):
            if start > len(self.text):
                break
            self.text += self.early.pop(start)[len(self.text) - start :]


@dataclass
class LiveAnswer:
    turn: str
    message: str
    message_seq: int
    after_event: int
    """A socket gets this text only once it has had this event."""
    fields: dict[str, LiveText] = field(
        default_factory=lambda: {"reasoning": LiveText(), "content": LiveText()}
    )
    heard_at: float = field(default_factory=time.monotonic)

    def has_gap(self) -> bool:
        return any(text.early for text in self.fields.values())

    def add_checkpoint(self, row: Message) -> None:
        self.fields["reasoning"].add(0, row.reasoning)
        self.fields["content"].add(0, row.content)
