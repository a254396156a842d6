"""The time and memory of a large import: `python -m bench.imports [--megabytes 1000]`.

The file is a ChatGPT export of 50-turn conversations in Python's reference prose. It is uploaded to a real
server, while another conversation is written to.
"""

import argparse
import contextlib
import itertools
import json
import random
import subprocess
import tempfile
import time
from pathlib import Path
from pydoc_data.topics import topics

from bench.archives import measured
from tests.support.stack import Stack
from tests.support.waiting import wait_until

PROSE = " ".join(" ".join(topics.values()).split())


def conversation(number):
    chance, mapping = random.Random(number), {}
    for at in range(100):
        role, length = [("user", 200), ("assistant", 3000)][at % 2]
        start = chance.randrange(len(PROSE) - length)
        content = {"content_type": "text", "parts": [PROSE[start : start + length]]}
        message = {"author": {"role": role}, "content": content, "create_time": 1_700_000_000 + at}
        mapping[f"m{at}"] = {"parent": f"m{at - 1}" if at else None, "message": message}
    return {"id": f"c{number}", "title": f"Conversation {number}", "mapping": mapping}


def write_export(path, size):
    with path.open("w") as file:
        for number in itertools.count():
            file.write(("," if number else "[") + json.dumps(conversation(number)))
            if file.tell() >= size:
                file.write("]")
                return


def upload(api, path):
    # curl sends the file in pieces, where requests would hold all of it.
    command = [
        "curl",
        "-sS",
        "--noproxy",
        "*",
        "-H",
        f"Authorization: Bearer {api.token}",
        "-F",
        f"file=@{path}",
    ]
    job = json.loads(subprocess.check_output([*command, f"{api.url}/api/v1/imports/"]))

    def ended():
        time.sleep(1)
        return (now := api.get(f"imports/{job['id']}/"))["status"] != "running" and now

    return wait_until(ended, "the import", timeout=7200)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    size = parser.parse_args().megabytes * 10**6
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Stack(Path(folder))) as stack:
        write_export(export := Path(folder, "conversations.json"), size)
        api = stack.start().client()
        job = measured("import", stack.worker, api, lambda: upload(api, export))
        print(f"{job['status']}: {job['imported']:,} conversations, {job['skipped']} skipped")
