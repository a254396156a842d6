"""The child process: reads a line of JSON and then a file's text from standard input, and writes the answer.

Its arguments are the limits on CPU seconds and on memory.
"""

import json
import sys

from chat.files import limits
from chat.files.tables import answers


def main(cpu_seconds: int, memory_bytes: int) -> None:
    limits.confine(cpu_seconds, memory_bytes)
    limits.forbid_files_and_sockets()
    try:
        question = answers.Question(**json.loads(sys.stdin.buffer.readline()))
        answer = answers.answer(question, sys.stdin.buffer.read().decode())
    except MemoryError:
        answer = "Error: this takes too much memory. Ask a simpler query."
    sys.stdout.buffer.write(answer.encode(errors="replace"))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
