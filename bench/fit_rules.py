"""Fits the rule finder's word weights to bench/rule_examples/: `python -m bench.fit_rules`.

It is logistic regression on top of the listed cues' own weights, and writes chat/core/rules/fitted/.
"""

import math
import random
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from chat.core.rules import fitted
from chat.core.rules.cues import Reading, read
from chat.core.rules.scoring import features, prior, signs
from chat.core.rules.sentences import mask_quotations

EXAMPLES = Path(__file__).with_name("rule_examples")
PASSES, RATE, DECAY = 30, 0.12, 0.002
POINTS = 2.5  # of score, to one unit of log odds
RULE_WEIGHT = 2.0  # a lost rule costs more than a stray one
# The cues were listed with these examples in sight, so new text has fewer. Hiding some makes up for that.
HIDDEN = 0.2
STEP, SMALLEST = 0.2, 0.3

Example = tuple[Reading, bool]
Weights = dict[str, dict[float, str]]


def examples() -> Iterator[Example]:
    for path in sorted(EXAMPLES.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            yield read(mask_quotations(line[2:]).masked, path.stem), line[0] == "+"


def fit(data: Iterable[Example], languages: Iterable[str]) -> Weights:
    """A sign's weight has a part that all languages share, kept under the language ""."""
    chance, order = random.Random(0), list(data)
    weights: dict[tuple[str, str], float] = defaultdict(float)
    for done in range(PASSES):
        rate = RATE * (1 - done / PASSES)
        chance.shuffle(order)
        for reading, is_rule in order:
            places = {cue: at for cue, at in reading.places.items() if chance.random() > HIDDEN}
            found = signs(replace(reading, places=places), asked=False)
            keys = [(reading.language, name) for name in features(reading, found) if chance.random() > HIDDEN]
            keys += [("", name) for _, name in keys if name[0] == "="]
            odds = (prior(found) + sum(weights[key] for key in keys)) / POINTS
            error = (is_rule - 1 / (1 + math.exp(-odds))) * (RULE_WEIGHT if is_rule else 1)
            for key in keys:
                weights[key] += rate * (error - DECAY * weights[key])
    return {language: _grouped(weights, language) for language in sorted(languages)}


def _grouped(weights: dict[tuple[str, str], float], language: str) -> dict[float, str]:
    own: dict[str, float] = defaultdict(float)
    for (code, name), weight in weights.items():
        if code in (language, ""):
            own[name] += weight * (1 - HIDDEN)
    groups = defaultdict(list)
    for name, weight in sorted(own.items()):
        if abs(weight) >= SMALLEST:
            groups[round(round(weight / STEP) * STEP, 1)].append(name)
    return {weight: " ".join(names) for weight, names in sorted(groups.items())}


def source(language: str, groups: dict[float, str]) -> str:
    wide = language in ("zh", "ja", "ko")  # a character takes two columns
    lines = [
        f'"""Written by `python -m bench.fit_rules` from {language}.txt. Do not edit."""',
        "",
        "WEIGHTS = {",
    ]
    for weight, names in groups.items():
        wrapped = textwrap.wrap(names, 46 if wide else 90, break_on_hyphens=False, break_long_words=False)
        lines.append(f'    {weight}: """' + "\n        ".join(wrapped) + '""",')
    return "\n".join([*lines, "}", ""])


def main() -> None:
    for language, groups in fit(examples(), (path.stem for path in EXAMPLES.glob("*.txt"))).items():
        Path(fitted.__file__).with_name(f"{language}.py").write_text(
            source(language, groups), encoding="utf-8"
        )


if __name__ == "__main__":
    main()
