"""Compacts a full window on an endpoint that reads slowly: `python -m bench.slow_summaries`.

The endpoint is a mock with no cache, silent until it has read the prompt at four characters a token.
"""

import argparse
import sys
import tempfile
import threading
import time
from pathlib import Path

from tests.chat.core.histories import CHATTER
from tests.support.model import SUMMARY, Say, ScriptedModel
from tests.support.stack import Stack


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speed", type=int, default=100, help="tokens read in a second")
    parser.add_argument("--window", type=int, default=65_536)
    options = parser.parse_args()

    def read_slowly(body):
        tokens = sum(len(message["content"]) for message in body["messages"]) // 4
        print(f"a prompt of {tokens:,} tokens, {tokens / options.speed:.0f} s", flush=True)
        reply = Say(SUMMARY, pause_after=0)
        threading.Timer(tokens / options.speed, reply.release).start()
        return reply

    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as model:
        model.always(read_slowly, purpose="summary")
        stack = Stack(Path(folder))
        try:
            api = stack.start().client()
            profile = api.profile(model, context_window=options.window)
            route = f"conversations/{api.conversation(title='A walk', profile=profile['id'])}/"
            while api.get(f"{route}context/")["pressure"] < 0.8:
                api.post(f"{route}messages/", role="user", content="And then?")
                api.post(f"{route}messages/", role="assistant", content=CHATTER * 100)
            began = time.monotonic()
            id = api.post(f"{route}compact/")["id"]
            while (summary := api.get(f"summaries/{id}/"))["status"] == "preparing":
                time.sleep(2)
        finally:
            stack.close()
    print(f"{summary['status']} after {time.monotonic() - began:.0f} s")
    return summary["status"] != "committed"


if __name__ == "__main__":
    sys.exit(main())
