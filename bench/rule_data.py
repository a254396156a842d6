"""The public data that the rule finder is trained and measured on, and its split.

`python -m bench.rule_data CLONES FOLDER` converts clones of the repositories that
bench/rule_examples/README.md lists into a data folder. It passes over those that are missing.
"""

import gzip
import hashlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# The name of a file in the data folder, the files that it is made from, and where each row has its text.
PROMPTS = {
    "real-prompts": ("arena-hard-auto/data/arena-hard-v2.0/question.jsonl", lambda row: row["prompt"]),
    "prompts-arena": ("arena-hard-auto/data/arena-hard-v0.1/question.jsonl", lambda row: row["prompt"]),
    "training-russian": ("ru_llm_arena/data/*/question.jsonl", lambda row: row["turns"][0]["content"]),
    "prompts-koala": ("koala-test-set/koala_test_set.jsonl", lambda row: row["prompt"]),
    "prompts-oasst": ("oasst-model-eval/model_eval/manual/data/*_text.jsonl", lambda row: row),
    "training-llmzoo": ("LLMZoo/llmzoo/eval/questions/multilingual/*.jsonl", lambda row: row["query"]),
    "training-self-instruct": (
        "self-instruct/human_eval/user_oriented_instructions.jsonl",
        lambda row: f"{row['instruction']}\n\n{row['instances'][0]['input']}".strip(),
    ),
}
# What a sentence must hold to be the one that gives one of MemoryCode's instructions.
_KEY = re.compile(
    r"'@?([^']+)'|(UPPERCASE|CamelCase|snake_case|annotation|assert|docstring|comment|digit|try)"
)

# The dialogues have no labels, so a preference is a clause that opens like one of these.
PREFERENCE = re.compile(
    r"\b(?:I (?:really |also |usually )?(?:prefer|like|love|enjoy|hate|dislike|prioritize)"
    r"|I(?:['’]d| would) prefer"
    r"|I(?:['’]m| am) (?:a |on a )?(?:vegan|vegetarian|allergic|not a fan|(?:tight )?budget)"
    r"|I (?:don['’]t|do not) (?:like|enjoy|eat)|[Mm]y budget is)\b(?! (?:it|that|this|the idea)\b)[^,.;!?\n]*"
)


def held_out(text: str) -> bool:
    """Half of each set that is measured, chosen by its first message, is never trained on."""
    return hashlib.sha256(text.encode(errors="replace")).digest()[0] % 2 == 1


def load(folder: Path, *patterns: str) -> dict[str, Any]:
    """The files that match, by name."""
    paths = (path for pattern in patterns for path in sorted(folder.glob(f"{pattern}.json.gz")))
    return {
        path.name.removesuffix(".json.gz"): json.loads(gzip.decompress(path.read_bytes())) for path in paths
    }


def _rows(clones: Path, pattern: str) -> Iterator[Any]:
    for path in sorted(clones.glob(pattern)):
        text = path.read_text(encoding="utf-8")
        yield from map(json.loads, text.strip().split("\n")) if path.suffix == ".jsonl" else json.loads(text)


def _instructions(clones: Path) -> Iterator[dict[str, Any]]:
    """The mentor's turns of each sitting, and a key word of each coding instruction that it gives."""
    for path in sorted(clones.glob("MemoryCode/dataset/*.json")):
        dialogue = json.loads(path.read_text(encoding="utf-8"))
        turn = re.compile(rf"^\W*{dialogue['context']['mentor']}\W*: *(.+)", re.MULTILINE)
        sittings = [
            {
                "user": [text.strip('"') for text in turn.findall(sitting["text"])],
                "keys": [
                    key[1] or key[2]
                    for kind, topic in zip(sitting["type"], sitting["topic"], strict=False)
                    if kind.startswith("instruction") and (key := _KEY.search(topic))
                ],
                "chatter": not any("instruction" in kind for kind in sitting["type"]),
            }
            for sitting in dialogue["sessions"]
        ]
        yield {"name": path.stem, "sittings": sittings}


def _preferences(clones: Path) -> Iterator[dict[str, str]]:
    for row in _rows(clones, "PrefEval/benchmark_dataset/explicit_preference/*.json"):
        yield {"preference": row["preference"].strip('"'), "question": row["question"]}


def convert(clones: Path, folder: Path) -> None:
    sets: dict[str, list[Any]] = {
        name: [text_of(row) for row in _rows(clones, pattern)] for name, (pattern, text_of) in PROMPTS.items()
    }
    constrained = _rows(clones, "FollowBench/data*/[cfms]*_constraints.json")
    sets["training-followbench"] = [row["instruction"] for row in constrained if row["level"] in (2, 5)]
    translated = _rows(clones, "multilingual-mt-bench/fastchat/llm_judge/data/??_mt_bench/question.jsonl")
    sets["follow-ups-translated"] = [{"task": row["category"], "user": row["turns"]} for row in translated]
    sets["instructions"] = list(_instructions(clones))
    sets["preferences"] = list(_preferences(clones))
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in sets.items():
        if rows:
            (folder / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(rows).encode(), mtime=0))
            print(f"{name}: {len(rows):,}")


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
