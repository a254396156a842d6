"""Labelled messages for the rule finder, from the model-labelled examples and from public data."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bench.rule_data import PREFERENCE, held_out, load
from chat.core.rules.cues import read
from chat.core.rules.finder import Candidate, candidates
from chat.core.rules.scoring import EXPLICIT

EXAMPLES = Path(__file__).with_name("rule_examples")
CHATS = 4  # each example is seen in this many made-up messages
REAL = 5.0  # the weight of a real prompt
SITTINGS = 6  # of each of MemoryCode's dialogues, which are much alike
CODE = "```\nfor item in items:\n    print(item.name, item.price)\n```\n"
ASIDES = {"en": ["By the way, ", "Also, ", "One more thing: ", "Oh, and ", "PS: ", "Note: "]}

Label = Callable[[Candidate], bool | None]
"""Whether a sentence or a clause is a rule; None leaves it out."""


@dataclass(frozen=True)
class Labelled:
    text: str
    label: Label
    weight: float = 1.0


def examples() -> dict[str, dict[str, list[str]]]:
    """By language and by label. bench/rule_examples/README.md gives the labels."""
    found: dict[str, dict[str, list[str]]] = {}
    for path in sorted(EXAMPLES.glob("*.txt")):
        found[path.stem] = {label: [] for label in "+-~="}
        for line in path.read_text(encoding="utf-8").splitlines():
            found[path.stem][line[0]].append(line[2:].replace(r"\n", "\n"))
    return found


def messages(folder: Path, written: dict[str, dict[str, list[str]]]) -> Iterator[Labelled]:
    chance = random.Random(0)
    sets = load(folder, "real-prompts", "prompts-*").values()
    prompts = [text for texts in sets for text in texts if not held_out(text)]
    prompts += [text for texts in load(folder, "training-*").values() for text in texts]
    dialogues = [
        row["user"]
        for rows in load(folder, "follow-ups*").values()
        for row in rows
        if not held_out(row["user"][0])
    ]
    yield from (Labelled(text, _one_off, REAL) for text in prompts)
    yield from (Labelled(text, _in_dialogue, REAL / 2) for turns in dialogues for text in turns)
    yield from _instructions(folder)
    by_language: dict[str, list[str]] = {}
    for text in prompts + [turns[0] for turns in dialogues]:
        by_language.setdefault(read(text[:300]).language, []).append(text)
    for language, own in written.items():
        real = by_language.get(language, []) + chance.sample(prompts, 30)
        # Most real prompts are English, and its examples must hold their own against them.
        scale = 1.5 if language == "en" else 1
        for each in (*_chats(own, language, real, chance), *_requests(own, language, real, chance)):
            yield replace(each, weight=scale * each.weight)


def _one_off(candidate: Candidate) -> bool | None:
    """The prompts have no labels. The few that hold a rule mostly say "I prefer" or "from now on"."""
    reading = candidate.sentence.reading
    personal = {"taste", "me"} <= reading.cues and not candidate.sentence.asks
    if reading.language == "en":
        personal = personal and bool(PREFERENCE.search(candidate.text))
    return None if personal or ("lasting" in reading.opens and not candidate.sentence.item) else False


def _in_dialogue(candidate: Candidate) -> bool | None:
    if PREFERENCE.search(candidate.text) and not candidate.sentence.asks:
        return True
    cues = candidate.sentence.reading.cues
    personal = "taste" in cues or (cues & {"me", "we"} and cues & {"ban", "limit", "always"})
    return None if personal and (not candidate.sentence.asks or candidate.parts()) else False


def _marked(rules: list[str], otherwise: Label = lambda candidate: False) -> Label:
    def label(candidate: Candidate) -> bool | None:
        text = candidate.text.casefold()
        for rule in (rule.casefold().rstrip(".。") for rule in rules):
            if rule in text or text in rule:
                return True if 0.6 < len(rule) / len(text) < 1.25 else None
        return otherwise(candidate)

    return label


def _instructions(folder: Path) -> Iterator[Labelled]:
    """A mentor's turns: the first sentence that names an instruction gives it, and small talk gives none."""
    for dialogue in load(folder, "instructions").get("instructions", []):
        for sitting in [] if held_out(dialogue["name"]) else dialogue["sittings"][:SITTINGS]:
            keys = list(sitting["keys"])
            for number, turn in enumerate(sitting["user"]):
                if sitting["chatter"] and number % 2:
                    yield Labelled(turn, lambda each: None if _is_explicit(each.text) else False, 0.3)
                for key in [key for key in keys if key in turn]:
                    keys.remove(key)
                    if given := [each.text for each in candidates(turn) if key in each.text]:
                        yield Labelled(turn, _marked(given[:1], lambda each: None), 0.5)


def _chats(
    own: dict[str, list[str]], language: str, real: list[str], chance: random.Random
) -> Iterator[Labelled]:
    """Each example alone, and in passing among other remarks."""
    gap = "" if language in ("zh", "ja") else " "
    questions = [text for text in real if len(text) < 90 and text.endswith(("?", "？"))] or own["-"]
    for sentence in own["+"] + own["-"]:
        rules = [sentence] if sentence in own["+"] else []
        yield Labelled(sentence, _marked(rules))
        yield Labelled(sentence.lower().rstrip(".。"), _marked(rules), 0.5)
        for _ in range(CHATS):
            before = chance.sample(own["-"], chance.choice((0, 1, 1, 2)))
            after = [
                chance.choice(chance.choice((own["-"], questions))) for _ in range(chance.choice((0, 1, 1)))
            ]
            more = chance.sample(own["+"], chance.random() < 0.15)
            said = gap.join(_ended(part) for part in (*before, sentence, *more, *after))
            said = (CODE if chance.random() < 0.1 else "") + said
            yield Labelled(said, _only(sentence, bool(rules)), 0.6)
        if rules and _is_explicit(sentence):
            # The examples are short and homely, and real prompts long and technical. That must not decide.
            for text in chance.sample(real, 2) if gap else []:
                words = re.findall(r"[^\W\d_]+", text.lower())[2:]
                at = chance.randrange(len(words) + 1)
                longer = " ".join([sentence.rstrip("."), *words[at : at + chance.randrange(4, 16)]]) + "."
                yield Labelled(
                    f"{longer} {chance.choice(['', chance.choice(questions)])}", _marked([longer]), 0.5
                )
            if language == "en" and "taste" in read(sentence).cues:
                remark = chance.choice([text for text in own["-"] if text.startswith(("I", "The", "We"))])
                said = f"{remark.rstrip('.!?')}, {chance.choice(('and', 'but', 'as'))} {sentence}"
                yield Labelled(said, _marked([said]))
            question = chance.choice(questions)
            said = sentence.rstrip(".。") + (", " if gap else "，") + question[0].lower() + question[1:]
            yield Labelled(said, _marked(rules), 0.5)


def _requests(
    own: dict[str, list[str]], language: str, real: list[str], chance: random.Random
) -> Iterator[Labelled]:
    """Real requests: with a rule that says that it lasts, and with a demand on that one piece of work."""
    for rule in filter(_is_explicit, own["+"]):
        for request in chance.sample(real, 3):
            aside = chance.choice(["", "", "", *ASIDES.get(language, [])[: chance.randrange(7)]])
            gap = chance.choice((" ", "\n", "\n\n"))
            first, second = chance.sample((aside + _ended(rule), _ended(request)), 2)
            yield Labelled(first + gap + second, _marked([aside + rule], lambda each: None))
    tasks = [text for text in real + own["-"] if len(text) < 200 and "task" in read(text).opens] or real
    for demand in own["~"]:
        for _ in range(2 * CHATS):
            demands = dict.fromkeys([demand, *chance.sample(own["~"], chance.randrange(2))])
            yield Labelled(" ".join([_ended(chance.choice(tasks)), *demands]), _marked([]), 2)
    for text in own["="]:
        yield Labelled(re.sub(r"\[\[|\]\]", "", text), _marked(re.findall(r"\[\[(.*?)\]\]", text)), 2)


def _only(sentence: str, is_rule: bool) -> Label:
    found = _marked([sentence], lambda each: None)
    return lambda candidate: found(candidate) and is_rule


def _is_explicit(text: str) -> bool:
    return bool(read(text).cues.intersection(EXPLICIT))


def _ended(text: str) -> str:
    return text + "." if text[-1].isalnum() else text
