"""Trains the rule finder: `python -m bench.fit_rules FOLDER`. It needs no network.

It writes chat/core/rules/weights.bin. bench/rule_examples/README.md says what the folder holds.
"""

import sys
import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from bench.rule_training import Labelled, examples, messages
from chat.core.rules import scoring
from chat.core.rules.finder import candidates

PASSES, BATCH, RATE, DECAY = 14, 256, 0.15, 0.02
RULE_WEIGHT = 4.0  # a lost rule costs more than a stray one
HIDDEN = 0.3  # new text has words that no example has, so each pass hides this share of the features

Row = tuple[np.ndarray, list[int], bool, float]
"""A sentence's slots, how many are of each group, its label and its weight."""


def rows_of(labelled: Iterable[Labelled]) -> list[Row]:
    rows = []
    for message in labelled:
        for whole in candidates(message.text):
            for each in (whole, *whole.parts()):
                if (is_rule := message.label(each)) is not None:
                    groups = scoring.slots(each.sentence, each.setting)
                    slots = np.array([slot for group in groups for slot in sorted(group)], np.int32)
                    rows.append((slots, [*map(len, groups)], is_rule, message.weight))
    return rows


def fit(rows: list[Row]) -> bytes:
    """Logistic regression by AdaGrad, a batch at a time, averaged over the later passes."""
    chance = np.random.default_rng(0)
    order = chance.permutation(len(rows))
    batches = [_batch([rows[at] for at in order[n : n + BATCH]]) for n in range(0, len(rows), BATCH)]
    weights, squares, total = np.zeros(scoring.SLOTS), np.ones(scoring.SLOTS), np.zeros(scoring.SLOTS)
    for done in range(PASSES):
        for used, slot, row, value, is_rule, weight in batches:
            shown = value * (chance.random(len(value), np.float32) > HIDDEN) / (1 - HIDDEN)
            current = weights[used]
            odds = np.bincount(row, current[slot] * shown).clip(-30, 30)
            error = (is_rule - 1 / (1 + np.exp(-odds))) * weight
            slope = np.bincount(slot, error[row] * shown) - DECAY * current
            squares[used] += slope**2
            weights[used] += RATE * slope / np.sqrt(squares[used])
        total += weights * (done >= PASSES // 2)
    steps = np.round(total / (PASSES - PASSES // 2) * scoring.STEPS)
    return steps.clip(-127, 127).astype(np.int8).tobytes()


def _batch(rows: list[Row]) -> tuple[np.ndarray, ...]:
    """The slots in use; for each feature its place among them, its row and its value; labels; weights."""
    slots, sizes, is_rule, weight = zip(*rows, strict=True)
    used, slot = np.unique(np.concatenate(slots), return_inverse=True)
    row = np.repeat(np.arange(len(rows)), [*map(len, slots)])
    value = np.concatenate([np.repeat(scoring.values(*each), each) for each in sizes])
    return used, slot, row, value, np.array(is_rule), np.array(weight) * np.where(is_rule, RULE_WEIGHT, 1)


def main(folder: Path) -> None:
    rows = rows_of(messages(folder, examples()))
    packed = zlib.compress(fit(rows), 9)
    Path(scoring.__file__).with_name(scoring.WEIGHTS).write_bytes(packed)
    print(f"{len(rows):,} sentences, {sum(row[2] for row in rows):,} of them rules: {len(packed):,} bytes")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not (Path(sys.argv[1]) / "real-prompts.json.gz").exists():
        sys.exit("Give a folder with real-prompts.json.gz in it: see bench/rule_examples/README.md.")
    main(Path(sys.argv[1]))
