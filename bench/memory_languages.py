"""The rule finder on the model-labelled conversations in six languages: `python -m bench.memory_languages`.

It prints totals only, so that the set stays unseen by whoever works on the finder.
"""

import json
import sys
from collections import Counter
from itertools import repeat
from pathlib import Path
from typing import Any

from bench.forgetting import QUESTION, WINDOW, compact, next_request, take_turn
from chat.core.budget import Budget
from chat.core.conversation import Conversation

SET = Path(__file__).with_name("memory_set")
COMPACTIONS, PIN_EVERY = 20, 10
COLUMNS = {
    "pinned": "pinned kept",
    "unpinned": "unpinned kept",
    "marked": "marked",
    "unmarked": "unmarked",
    "other": "other taken",
    "pasted": "pasted taken",
}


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

    compact(conversation, COMPACTIONS, repeat(QUESTION))
    request = next_request(conversation)

    counts = Counter({"left out": len(conversation.build().rules_left_out)})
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
