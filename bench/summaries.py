"""How many summaries of real dialogues pass the gates: `python -m bench.summaries DATA BASE_URL MODEL`.

DATA is a folder that holds long-dialogues.json.gz (LoCoMo). Each transcript is the start of one sitting.
With --answers FILE the model's answers are kept there, and a later run judges them again without the model.
"""

import argparse
import gzip
import json
from dataclasses import replace
from pathlib import Path

import requests

from chat.core.budget import Budget
from chat.core.compaction import Fold
from chat.core.messages import Message
from chat.core.tokens import estimate_text
from chat.provider import Endpoint, encode

PATIENCE = 3600


def transcripts(folder, tokens):
    """The first sitting of each dialogue, then the fourth of each, and so on."""
    dialogues = json.loads(gzip.decompress((folder / "long-dialogues.json.gz").read_bytes()))
    for start in range(0, min(len(dialogue["sessions"]) for dialogue in dialogues) - 2, 3):
        for dialogue in dialogues:
            messages, size = [], 0
            for turn in (turn for sitting in dialogue["sessions"][start:] for turn in sitting["turns"]):
                messages.append(Message(turn["role"], turn["text"], seq=len(messages) + 1))
                if (size := size + estimate_text(turn["text"])) >= tokens:
                    break
            yield messages


def ask(options, request):
    body = encode(
        replace(request, max_output_tokens=options.output), Endpoint(options.base_url, options.model)
    )
    body = {key: value for key, value in body.items() if not key.startswith("stream")}
    response = requests.post(f"{options.base_url}/chat/completions", json=body, timeout=PATIENCE)
    response.raise_for_status()
    choice = response.json()["choices"][0]
    return choice["message"]["content"], choice["finish_reason"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("base_url")
    parser.add_argument("model")
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--skip", type=int, default=0, help="transcripts to pass over")
    parser.add_argument("--tokens", type=int, default=1000, help="in each transcript")
    parser.add_argument("--output", type=int, default=400, help="the most tokens in an answer")
    parser.add_argument("--answers", type=Path)
    options = parser.parse_args()
    kept = json.loads(options.answers.read_text()) if options.answers and options.answers.exists() else {}
    chosen = list(enumerate(transcripts(options.data, options.tokens)))[options.skip :][: options.count]
    at_once = accepted = 0
    for number, messages in chosen:
        fold, faults = Fold(None, messages, Budget.of(8192)), []
        while not fold.done:
            key = f"{number}.{len(faults)}"
            if key not in kept:
                kept[key] = ask(options, fold.request())
                if options.answers:
                    options.answers.write_text(json.dumps(kept, indent=1))
            outcome = fold.accept(*kept[key])
            faults.append([gate.name for gate in outcome.gates if not gate.passed])
        at_once += not faults[0]
        accepted += not faults[-1]
        print(number, ", then ".join(" ".join(names) or "accepted" for names in faults), flush=True)
    print(f"accepted: {accepted} of {len(chosen)}, {at_once} of them without the schema")


if __name__ == "__main__":
    main()
