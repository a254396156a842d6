"""The share of prompt tokens that a provider's cache serves: `python -m bench.prompt_cache [DIALOGUES]`.

One conversation runs through a real server, with compaction and recall on. The model is a mock that caches as
each provider's documentation describes, and counts four characters as a token. Entries never expire, as when
turns come less than five minutes apart.

DIALOGUES is a JSON list of texts, which the user and the model say in turn. Without it they recite this
project's manual.
"""

import argparse
import hashlib
import itertools
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.model import SUMMARY, Say, ScriptedModel
from tests.support.stack import ROOT, Stack

SMALLEST_ENTRY = 1024
LOOKBACK = 20
STEP = 128
CHARACTERS_A_TOKEN = 4


class AnthropicCache:
    """An entry is written at each mark, and found from a mark that is at most 20 blocks later."""

    def __init__(self):
        self.entries = set()

    def usage(self, body):
        blocks = [("tool", tool) for tool in body.get("tools", [])]
        blocks += [("system", block) for block in body.get("system", [])]
        blocks += [(message["role"], block) for message in body["messages"] for block in message["content"]]
        digest, tokens, prefixes, marks = hashlib.sha256(), 0, [], []
        for at, (role, block) in enumerate(blocks):
            plain = json.dumps({name: value for name, value in block.items() if name != "cache_control"})
            digest.update(f"{role}{plain}".encode())
            tokens += 4 + len(block.get("text", plain)) // CHARACTERS_A_TOKEN
            prefixes.append((digest.digest(), tokens))
            marks += [at] if "cache_control" in block and tokens >= SMALLEST_ENTRY else []
        assert len(marks) <= 4
        near = (prefix for mark in marks for prefix in prefixes[max(mark - LOOKBACK + 1, 0) : mark + 1])
        read = max((size for key, size in near if key in self.entries), default=0)
        self.entries |= {prefixes[mark][0] for mark in marks}
        return tokens, read, max((prefixes[mark][1] - read for mark in marks), default=0)


class PrefixCache:
    """OpenAI's automatic cache: the longest prefix seen before, from 1,024 tokens in steps of 128."""

    def __init__(self):
        self.entries = set()

    def usage(self, body):
        parts = [body.get(name) for name in ("tools", "instructions", "messages", "input")]
        text, digest, read = json.dumps(parts, ensure_ascii=False), hashlib.sha256(), 0
        tokens = len(text) // CHARACTERS_A_TOKEN
        for end in range(STEP, tokens + 1, STEP):
            digest.update(text[(end - STEP) * CHARACTERS_A_TOKEN : end * CHARACTERS_A_TOKEN].encode())
            read = end if end >= SMALLEST_ENTRY and digest.digest() in self.entries else read
            self.entries.add(digest.digest())
        return tokens, read, 0


def manual():
    pages = (page.read_text() for page in sorted((ROOT / "docs").glob("*.md")))
    return [part for page in pages for part in page.split("\n\n") if len(part) > 150 and part[0].isalpha()]


def converse(stack, model, protocol, texts, options):
    api, said = stack.client(), itertools.cycle(texts)
    cache = AnthropicCache() if protocol == "anthropic" else PrefixCache()

    def answering(text):
        def answer(body):
            words = text()
            prompt, read, written = cache.usage(body)
            return Say(words, usage=(prompt, len(words) // CHARACTERS_A_TOKEN, read, written))

        return answer

    model.reset()
    model.always(answering(lambda: next(said)))
    model.always(answering(lambda: SUMMARY), purpose="summary")
    api.profile(model, protocol=protocol, context_window=options.window)
    conversation = api.conversation(title="Cached")
    for number in range(1, options.turns + 1):
        turn = api.say(conversation, next(said))
        assert turn["status"] == "completed", turn
        print(number, turn["usage"]["cached_tokens"], "of", turn["usage"]["prompt_tokens"], file=sys.stderr)
    recalled = sum(bool(message.get("sources")) for message in api.messages(conversation))
    summaries = Counter(summary["status"] for summary in api.all(f"conversations/{conversation}/summaries/"))
    report = api.get("usage/")
    turns, total = next(each for each in report["purposes"] if each["id"] == "turn"), report["total"]
    print(
        f"{protocol}: {turns['cached_tokens'] / turns['prompt_tokens']:.1%} of the turns' "
        f"{turns['prompt_tokens']:,} prompt tokens were read from the cache, and "
        f"{total['cached_tokens'] / total['prompt_tokens']:.1%} with the summaries' "
        f"({summaries['committed']} compactions, recall in {recalled} turns)"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dialogues", nargs="?", type=Path)
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--window", type=int, default=32_768)
    parser.add_argument("--protocols", nargs="+", default=["anthropic", "responses", "chat"])
    options = parser.parse_args()
    texts = json.loads(options.dialogues.read_text()) if options.dialogues else manual()
    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as model:
        stack = Stack(Path(folder), XSESSION_REQUESTS_PER_MINUTE="0")
        try:
            stack.start()
            for protocol in options.protocols:
                converse(stack, model, protocol, texts, options)
        finally:
            stack.close()


if __name__ == "__main__":
    main()
