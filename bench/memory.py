"""Counts the rules that outlive a summariser which forgets everything: `python -m bench.memory`.

It prints totals only, so that the set stays unseen by whoever works on the extractor.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from chat.core.budget import Budget
from chat.core.conversation import Conversation
from chat.core.messages import Message
from chat.core.sections import NAMES

SET = Path(__file__).with_name("memory_set")
WINDOW, COMPACTIONS, PIN_EVERY = 8192, 20, 10
FORGETFUL = "\n\n".join(f"## {name}\nNone." for name in NAMES)
QUESTION = "What else is there to know about it?"
ANSWER = "There is a good deal more to say, and most of it is of no lasting interest. " * 30
COLUMNS = {
    "pinned": "pinned kept",
    "unpinned": "unpinned kept",
    "marked": "marked",
    "unmarked": "unmarked",
    "other": "other taken",
    "pasted": "pasted taken",
}


def take_turn(conversation: Conversation, text: str, *, pinned: bool = False) -> None:
    conversation.append(Message("user", text, pinned=pinned))
    if conversation.build().should_prepare:
        outcome = conversation.compact(lambda request: FORGETFUL)
        if outcome and not outcome.summary:
            raise RuntimeError("The gates rejected the forgetful summary, so nothing would be forgotten.")
    conversation.append(Message("assistant", ANSWER))


def measure(messages: list[dict[str, Any]]) -> Counter[str]:
    """For each column, how many sentences there were, and under "+column" how many of them count."""
    conversation = Conversation(Budget.of(WINDOW))
    said, with_rules = [], 0
    for message in messages:
        has_rule = any(part["label"] == "rule" for part in message["parts"])
        with_rules += has_rule
        pinned = has_rule and with_rules % PIN_EVERY == 0
        said.append((len(conversation.messages) + 1, pinned, message["parts"]))
        take_turn(conversation, "".join(part["text"] for part in message["parts"]), pinned=pinned)

    enough = len(conversation.summaries) + COMPACTIONS
    for _ in range(100 * COMPACTIONS):
        if len(conversation.summaries) >= enough:
            break
        take_turn(conversation, QUESTION)
    else:
        raise RuntimeError(f"The conversation was not compacted {COMPACTIONS} times.")
    conversation.append(Message("user", QUESTION))
    built = conversation.build()
    request = "\n".join(message.content for message in built.request.messages)

    counts = Counter({"left out": len(built.rules_left_out)})
    for seq, pinned, parts in said:
        taken = _taken([part["text"] for part in parts], [r.text for r in conversation.rules if r.seq == seq])
        for part, is_taken in zip(parts, taken, strict=True):
            if part["label"] != "rule":
                columns, hit = [part["label"]], is_taken
            else:
                columns = ["pinned"] if pinned else ["unpinned", "marked" if part["marked"] else "unmarked"]
                hit = part["text"].strip() in request
            counts.update(columns + [f"+{column}" for column in columns if hit])
    return counts


def _taken(parts: list[str], rules: list[str]) -> list[bool]:
    """Whether any of each part's text lies in a rule."""
    text = "".join(parts)
    covered = {at for rule in rules for at in range(text.index(rule), text.index(rule) + len(rule))}
    taken, start = [], 0
    for part in parts:
        taken.append(not covered.isdisjoint(range(start, start + len(part.rstrip()))))
        start += len(part)
    return taken


def row(name: str, counts: Counter[str]) -> str:
    cells = (f"{counts[f'+{c}']}/{counts[c]} ({counts[f'+{c}'] / max(counts[c], 1):.1%})" for c in COLUMNS)
    return f"| {name} | {' | '.join(cells)} |"


def main(folder: Path = SET) -> None:
    print(f"| language | {' | '.join(COLUMNS.values())} |\n|{'---|' * (len(COLUMNS) + 1)}")
    total: Counter[str] = Counter()
    for path in sorted(folder.glob("*.json")):
        data = json.loads(path.read_text(encoding="utf-8"))
        counts = sum((measure(each["messages"]) for each in data["conversations"]), Counter[str]())
        print(row(data["language"], counts))
        total += counts
    print(row("all", total))
    print(f"\nRules found but left out for want of room: {total['left out']}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
