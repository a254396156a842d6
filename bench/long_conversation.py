"""200 turns with a real model in a small window: `python -m bench.long_conversation BASE_URL MODEL`.

It starts a server of its own, and exits with 1 if any turn fails.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.support.client import LIVE
from tests.support.stack import Stack
from tests.support.waiting import wait_until

RULE = "Always answer in plain text, with no tables."
PATIENCE = 900
# Prose, code, identifiers and two other scripts, since the estimate errs differently on each.
QUESTIONS = [
    "The report for region {n} came in late again, and the totals look lower than last month. What next?",
    "Why does this fail?\n\ndef total_{n}(rows):\n    return sum(row['amount'] for row in rows) / {n}",
    "The job wrote /srv/exports/batch-{n}.csv with checksum {digest}. Is that enough to trust it?",
    "Отчёт номер {n} снова пришёл с опозданием. Что посоветуешь?",
    "第{n}批数据已经导入。下一步是什么？",
]


def converse(api, conversation, turns):
    pick, outcomes, largest = random.Random(0), Counter(), 0
    for n in range(1, turns + 1):
        text = pick.choice(QUESTIONS).format(n=n, digest=pick.randbytes(12).hex())
        path = f"turns/{api.start(conversation, RULE if n == 2 else text)['id']}/"

        def ended(path=path):
            time.sleep(0.2)  # the model needs the CPU more
            return (turn := api.get(path))["status"] not in LIVE and turn

        turn = wait_until(ended, "a turn", PATIENCE)
        outcome = turn["error"]["code"] if turn["error"] else turn["status"]
        outcomes[outcome] += 1
        outcomes.update(notice["code"] for notice in turn["notices"])
        largest = max(largest, turn["usage"]["prompt_tokens"])
        print(n, outcome, turn["usage"]["prompt_tokens"], file=sys.stderr, flush=True)
    return outcomes, largest


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base_url")
    parser.add_argument("model")
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--window", type=int, default=8192)
    parser.add_argument("--output", type=int, default=16, help="the profile's max_output_tokens")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        stack = Stack(Path(folder), XSESSION_SILENCE_SECONDS=str(PATIENCE))
        try:
            api = stack.start().client()
            api.post(
                "profiles/",
                name="Real",
                base_url=options.base_url,
                model=options.model,
                context_window=options.window,
                max_output_tokens=options.output,
            )
            conversation = api.conversation(title="A long conversation")
            outcomes, largest = converse(api, conversation, options.turns)
            route = f"conversations/{conversation}"
            summaries = Counter(summary["status"] for summary in api.all(f"{route}/summaries/"))
            print("turns and their notices:", dict(outcomes))
            print("summaries:", dict(summaries))
            print(f"largest prompt: {largest} of {api.get(f'{route}/context/')['input_limit']}")
            print("the rule is still sent:", RULE in str(api.get(f"{route}/request/")))
        finally:
            stack.close()
    return outcomes["completed"] != options.turns


if __name__ == "__main__":
    sys.exit(main())
