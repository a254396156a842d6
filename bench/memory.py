"""Measures what a conversation keeps, on public data: `python -m bench.memory FOLDER`.

The folder holds real-prompts, follow-ups and long-dialogues, each a .json.gz, and may hold the other sets
of bench/rule_examples/README.md. Only the half of a set that the finder is never trained on is counted,
and only the dialogues that recall was not tuned on. `--embeddings BASE_URL MODEL` adds recall with vectors.
"""

import argparse
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, cycle
from pathlib import Path

from bench import memory_languages, recall
from bench.forgetting import WINDOW, compact, next_request, take_turn
from bench.rule_data import PREFERENCE, held_out, load
from chat.core.budget import Budget
from chat.core.constraints import stated_in
from chat.core.conversation import Conversation
from chat.core.messages import Message

COMPACTIONS = 100
TOGETHER = 25  # dialogues in one conversation
MOST = 250  # of one set
LONGEST_FILLER = 1000  # characters, so that any prompt fits the window

Row = tuple[str, str, str]


@dataclass(frozen=True)
class Stated:
    turns: list[str]
    wordings: list[str]
    """It has reached the model if the request holds one of these."""


def share(count: int, total: int) -> str:
    return f"{count / total:.1%} ({count:,} of {total:,})" if total else "no data"


def one_off_rows(folder: Path) -> Iterator[Row]:
    for name, prompts in load(folder, "real-prompts", "prompts-*").items():
        taken = [bool(stated_in(Message("user", text))) for text in prompts if held_out(text)]
        yield (
            f"real one-off prompts that become a standing rule: {name}",
            share(sum(taken), len(taken)),
            "at most 10%",
        )


def preferences(folder: Path) -> Iterator[tuple[str, list[Stated]]]:
    for name, rows in load(folder, "follow-ups").items():
        dialogues = [row["user"] for row in rows if held_out(row["user"][0])]
        yield (
            name,
            [Stated(turns, [said]) for turns in dialogues for said in PREFERENCE.findall("\n".join(turns))],
        )
    for name, rows in load(folder, "preferences").items():
        chosen = [row for row in rows if held_out(row["preference"])]
        yield (
            name,
            [Stated([f"{row['preference']} {row['question']}"], [row["preference"]]) for row in chosen],
        )
    for name, rows in load(folder, "instructions").items():
        sittings = [sitting for row in rows if held_out(row["name"]) for sitting in row["sittings"]]
        given = (_instruction(sitting["user"], key) for sitting in sittings for key in sitting["keys"])
        yield name, [each for each in given if each.turns]


def _instruction(turns: list[str], key: str) -> Stated:
    names = re.compile(rf"(?<![a-z]){re.escape(key)}").search
    turns = list(filter(names, turns))
    return Stated(turns, [part for turn in turns for part in re.split(r"(?<=[.!?])\s+", turn) if names(part)])


def preference_rows(folder: Path) -> Iterator[Row]:
    """Real prompts fill the time between, so the rules that they wrongly make compete for the room."""
    prompts = load(folder, "real-prompts")["real-prompts"]
    fillers = cycle([text for text in prompts if held_out(text) and len(text) < LONGEST_FILLER])
    for name, every in preferences(folder):
        chosen = every[:: len(every) // MOST + 1]
        kept = [0, 0]
        for start in range(0, len(chosen), TOGETHER):
            group, conversation = chosen[start : start + TOGETHER], Conversation(Budget.of(WINDOW))
            for turns in dict.fromkeys(tuple(each.turns) for each in group):
                for text in turns:
                    take_turn(conversation, text)
            for stage, times in enumerate((1, COMPACTIONS - 1)):
                compact(conversation, times, fillers)
                request = next_request(conversation)
                kept[stage] += sum(any(said in request for said in each.wordings) for each in group)
        first, last = (share(count, len(chosen)) for count in kept)
        measure = f"stated preferences that reach the model after compaction: {name}"
        yield measure, f"{first}; after {COMPACTIONS} compactions, {last}", "at least 95%"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    parser.add_argument("--embeddings", nargs=2, metavar=("BASE_URL", "MODEL"))
    options = parser.parse_args()
    folder = options.folder
    for name in ("real-prompts", "long-dialogues"):
        if not (folder / f"{name}.json.gz").exists():
            parser.error(f"Give a folder with {name}.json.gz in it: make bench-memory DATA=folder")
    print("| measure | result | target |\n|---|---|---|")
    recalled = recall.rows(recall.read(folder), options.embeddings)
    for row in chain(one_off_rows(folder), preference_rows(folder), recalled):
        print(f"| {' | '.join(row)} |", flush=True)
    print()
    memory_languages.main()


if __name__ == "__main__":
    main()
