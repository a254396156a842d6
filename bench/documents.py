"""Answers from documents: `python -m bench.documents FOLDER`.

FOLDER is `general_evaluation_data` of brandonstarxel/chunking_evaluation: five documents in `corpora/`, and
472 questions with their passages in `questions_df.csv`. It starts a server, puts the documents into one
project, and asks each question in a new chat. A passage counts as found if all of its text is in the first
request that the model receives. With `--files`, made-up files fill the project up, and it also times their
upload, reading and indexing, and what the project adds to the first token.
"""

import argparse
import contextlib
import csv
import hashlib
import json
import random
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from tests.support.migrated import migrated_folder
from tests.support.model import ScriptedModel
from tests.support.services import Postgres
from tests.support.stack import Stack
from tests.support.waiting import wait_until

FILLER_WORDS = 1500
# Stored as an upload leaves them once they are read, so that the time is the index's alone.
STORE = """
import io, pathlib
from django.db import transaction
from chat.documents import indexing
from chat.files import blobs
from chat.models import Project, ProjectFile
from profiles.tenants.scoping import tenant_scope
project = Project.objects.get(pk=project)
with tenant_scope(project.tenant_id):
    texts = {path.name: path.read_text() for path in pathlib.Path(folder).iterdir()}
    kept = [blobs.reserve(project.tenant_id, io.BytesIO(text.encode())) for text in texts.values()]
    with transaction.atomic():
        for (name, text), each in zip(texts.items(), kept):
            shared = {"tenant_id": project.tenant_id, "project": project, "extracted": each.blob}
            indexing.add_project_file(ProjectFile.objects.create(name=name, characters=len(text), **shared))
result = None
"""


def questions_in(folder, half):
    """Each with its passages. The halves are told by a hash of the question."""
    with (folder / "questions_df.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            tuned = hashlib.sha256(row["question"].encode()).digest()[0] % 2 == 0
            if half in ("all", "tuned" if tuned else "held-out"):
                yield row["question"], [each["content"].strip() for each in json.loads(row["references"])]


def write_fillers(corpora, count, into):
    """Files of the documents' own words in a random order, which compete for every term."""
    chance, words = random.Random(1), " ".join(path.read_text("utf-8") for path in corpora).split()
    for number in range(count):
        sentences = (" ".join(chance.choices(words, k=15)) + "." for _ in range(FILLER_WORDS // 15))
        (into / f"filler-{number}.txt").write_text(" ".join(sentences), "utf-8")
    return sum(path.stat().st_size for path in into.iterdir())


def upload(api, project, paths):
    for path in paths:
        file = (path.name, path.read_bytes())
        api.call("POST", f"projects/{project}/files/?wait=false", files={"file": file})


def indexed(api):
    while api.get("memory/status/")["pending"]:
        time.sleep(1)


def ask(api, model, question, **fields):
    """The text of the first request, and the milliseconds until the first token reached a socket."""
    conversation = api.conversation(title="Question", **fields)
    with api.socket(conversation) as socket:
        socket.receive()
        started = time.perf_counter()
        turn = api.start(conversation, question)
        while socket.receive()["type"] != "delta":
            pass
        took = (time.perf_counter() - started) * 1000
    wait_until(lambda: api.get(f"turns/{turn['id']}/")["status"] == "completed", "the answer")
    return model.of("turn")[-1].text, took


def measure(folder, options):
    corpora = sorted((folder / "corpora").glob("*.md"))
    questions = list(questions_in(folder, options.half))[: options.questions]
    with contextlib.ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        url = cleanup.enter_context(contextlib.closing(Postgres())).url() if options.scaled_out else None
        stack = cleanup.enter_context(contextlib.closing(Stack(scratch, database_url=url)))
        if url:
            stack.command("migrate")
        else:
            shutil.copytree(migrated_folder(), stack.data)
        api = stack.start().client()
        model = cleanup.enter_context(ScriptedModel())
        api.profile(model, context_window=options.window)
        project = api.post("projects/", name="Documents")["id"]
        upload(api, project, corpora)
        indexed(api)
        if options.files > len(corpora):
            (fillers := scratch / "fillers").mkdir()
            size = write_fillers(corpora, options.files - len(corpora), fillers)
            if options.already_read:
                stack.python(f"project, folder = {project!r}, {str(fillers)!r}{STORE}")
            started = time.perf_counter()
            if not options.already_read:
                upload(api, project, fillers.iterdir())
            indexed(api)
            took = time.perf_counter() - started
            what = "indexing" if options.already_read else "uploading, reading and indexing"
            yield f"{what} {options.files - len(corpora):,} files, {size / 1e6:.1f} MB: {took:.0f} s"
        found, in_project, plain = [], [], []
        for question, passages in questions:
            sent, took = ask(api, model, question, project=project)
            found.append([passage in sent for passage in passages])
            in_project.append(took)
            if options.files:
                plain.append(ask(api, model, question)[1])
        for name, counted in (
            ("questions with a passage in the first request", [any(each) for each in found]),
            ("questions with all of their passages", [all(each) for each in found]),
            ("passages", [one for each in found for one in each]),
        ):
            yield f"{name}: {statistics.mean(counted):.1%} ({sum(counted)} of {len(counted)})"
        if plain:
            usual = statistics.median(plain)
            added = [took - usual for took in in_project]
            for name, times in (("first token outside a project", plain), ("added to that median", added)):
                shares = statistics.quantiles(times, n=20)
                yield f"{name}: median {shares[9]:.0f} ms, p95 {shares[18]:.0f} ms"
            for words in ("revenue", "cash flow", "the"):
                started = time.perf_counter()
                api.get("search/projects/", q=words, page_size=5)
                yield f"searching for {words!r}: {(time.perf_counter() - started) * 1000:.0f} ms"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=["held-out", "tuned", "all"], default="held-out")
    parser.add_argument("--window", type=int, default=8192, help="the model's, in tokens")
    parser.add_argument("--files", type=int, default=0, help="how many the project is to have")
    parser.add_argument("--already-read", action="store_true", help="time only the made-up files' indexing")
    parser.add_argument("--questions", type=int, help="ask only this many")
    parser.add_argument("--scaled-out", action="store_true", help="use PostgreSQL, Redis and a worker")
    options = parser.parse_args()
    for line in measure(options.folder, options):
        print(line, flush=True)


if __name__ == "__main__":
    main()
