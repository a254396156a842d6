"""How much of the evidence for a question reaches the model: `python -m bench.recall FOLDER`.

FOLDER holds `long-dialogues.json.gz`, a list of `{sessions: [{date, turns: [{id, role, text}]}], questions:
[{question, evidence}]}`, as made from LoCoMo (snap-research/locomo). It starts a server, imports each
dialogue, has a scripted model summarise it, and builds the request for each question as
`GET request/` does. A turn of the dialogue counts as found if its whole text is in that request.
The two dialogues on which the ranking's constants were chosen are left out.
"""

import argparse
import contextlib
import gzip
import hashlib
import json
import re
import shutil
import statistics
import tempfile
import uuid
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.support.migrated import migrated_folder
from tests.support.model import ScriptedModel
from tests.support.stack import Stack
from tests.support.waiting import wait_until

WINDOW = 8192
PATIENCE = 1800
# LoCoMo's 30 and 42, by the hashes of their first messages.
TUNED_ON = ("b21463bcbaf6", "29a987bd5d10")
SECTIONS = ("Goal", "Constraints", "Decisions", "Files", "Tool results", "Remaining work")
# Each question takes the place of the last, so that none meets the others.
ASK = """
from chat.context.overview import next_request
from profiles.tenants.scoping import tenant_scope
conversation, result = Message.objects.get(pk=asked).conversation, []
with tenant_scope(conversation.tenant_id):
    for question, evidence in questions:
        Message.objects.filter(pk=asked).update(content=question, tokens=len(question) // 3)
        sent = "".join([message["content"] or "" for message in next_request(conversation)["messages"]])
        result.append((sum(map(sent.__contains__, evidence)), len(evidence)))
"""
INDEX_BYTES = """
from django.db import connection
from chat.index.engines import engine
list(engine().scrub())
with connection.cursor() as cursor:
    names = ('chat_passage', 'passage_place', 'chat_terms_data')
    cursor.execute(f"SELECT sum(pgsize) FROM dbstat WHERE name IN {names}")
    [result] = cursor.fetchone()
"""


def summary(body):
    """About 600 tokens of the transcript's own words, and no sentence of it."""
    words = [
        word for word, _ in Counter(re.findall("[a-z]{5,}", body["messages"][-1]["content"])).most_common(300)
    ]
    return "\n\n".join(f"## {name}\n{' '.join(words[at::6]) or 'None.'}" for at, name in enumerate(SECTIONS))


def chat_of(title, sessions):
    """As in an export from Claude, which is a format that carries times."""
    messages = []
    for session in sessions:
        began = datetime.strptime(session["date"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        messages += [
            {
                "uuid": turn["id"],
                "sender": "human" if turn["role"] == "user" else "assistant",
                "text": turn["text"],
                "created_at": (began + timedelta(seconds=at)).isoformat(),
            }
            for at, turn in enumerate(session["turns"])
        ]
    return {"uuid": str(uuid.uuid4()), "name": title, "chat_messages": messages}


def load(api, chats):
    """Their ids, in order."""
    job = api.call("POST", "imports/", files={"file": ("conversations.json", json.dumps(chats))})
    wait_until(lambda: api.get(f"imports/{job['id']}/")["status"] != "running", "the import", PATIENCE)
    ids = {each["title"]: each["id"] for each in api.all("conversations/")}
    return [ids[chat["name"]] for chat in chats]


def one_chat(api, dialogue):
    [conversation] = load(api, [chat_of("Dialogue", dialogue["sessions"])])
    route = f"conversations/{conversation}/"
    # A turn makes it compact, as it would have done along the way.
    api.say(conversation, "Hello again.")
    wait_until(lambda: api.get(f"{route}context/")["level"] == "green", "the summary", PATIENCE)
    return conversation


def many_chats(api, dialogue):
    sittings = load(
        api, [chat_of(f"Sitting {at}", [each]) for at, each in enumerate(dialogue["sessions"], 1)]
    )
    for conversation in sittings[::2]:
        api.post(f"conversations/{conversation}/archive/")
    return api.conversation(title="Questions", memory="personal")


def ask(stack, api, asked, dialogue):
    """For each question, how many turns of its evidence were sent, and how many there are."""
    wait_until(lambda: not api.get("memory/status/")["pending"], "the index", PATIENCE)
    texts = {turn["id"]: turn["text"].strip() for each in dialogue["sessions"] for turn in each["turns"]}
    questions = [(each["question"], [texts[id] for id in each["evidence"]]) for each in dialogue["questions"]]
    return stack.python(f"asked, questions = {asked!r}, {questions!r}{ASK}")


def measure(dialogues, embeddings=None):
    """For one chat and then for many: `ask`'s counts by words, and with any embedding model."""
    with contextlib.ExitStack() as cleanup:
        stack = Stack(Path(cleanup.enter_context(tempfile.TemporaryDirectory())))
        shutil.copytree(migrated_folder(), stack.data)
        cleanup.enter_context(contextlib.closing(stack)).start()
        model = cleanup.enter_context(ScriptedModel())
        model.always(summary, purpose="summary")
        for arrange in (one_chat, many_chats):
            by_words, with_vectors = [], []
            for dialogue in dialogues:
                api = stack.client()
                api.profile(model, context_window=WINDOW)
                route = f"conversations/{arrange(api, dialogue)}/messages/"
                asked = api.post(route, role="user", content="A question.")["id"]
                by_words += ask(stack, api, asked, dialogue)
                if embeddings:
                    url, name = embeddings
                    profile = api.post("profiles/", name=name, kind="embedding", base_url=url, model=name)
                    api.patch("memory/", embedding_profile=profile["id"])
                    with_vectors += ask(stack, api, asked, dialogue)
            yield by_words, with_vectors


def share(counts):
    """The share of all evidence, and the mean of each question's share."""
    if not counts:
        return "no data"
    found, wanted = map(sum, zip(*counts, strict=True))
    mean = statistics.mean(each / of for each, of in counts)
    return f"{found / wanted:.1%} ({found:,} of {wanted:,}; {mean:.1%} by question)"


def archive_cost(dialogues):
    """What personal memory adds to a SQLite database for the dialogues, once they are all archived."""
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Stack(Path(folder))) as stack:
        shutil.copytree(migrated_folder(), stack.data)
        api = stack.start().client()
        chats = [chat_of(f"Dialogue {at}", each["sessions"]) for at, each in enumerate(dialogues)]
        for conversation in load(api, chats):
            api.post(f"conversations/{conversation}/archive/")
        wait_until(lambda: {each["status"] for each in api.all("archives/")} == {"stored"}, timeout=PATIENCE)
        before = stack.python(INDEX_BYTES)
        api.patch("memory/", memory="personal")
        wait_until(lambda: not api.get("memory/status/")["pending"], "the index", PATIENCE)
        texts = [message["text"] for chat in chats for message in chat["chat_messages"]]
        sizes = {
            "text": len("".join(texts).encode()),
            "archive files": sum(each["size"] for each in api.all("archives/")),
            "index": stack.python(INDEX_BYTES) - before,
        }
        return {name: round(size / len(texts)) for name, size in sizes.items()}


def read(folder, *, tuned_on=False):
    def mark(dialogue):
        return hashlib.sha256(dialogue["sessions"][0]["turns"][0]["text"].encode()).hexdigest()[:12]

    every = json.loads(gzip.decompress((folder / "long-dialogues.json.gz").read_bytes()))
    return [dialogue for dialogue in every if (mark(dialogue) in TUNED_ON) == tuned_on]


def rows(dialogues, embeddings=None):
    """The measure, the result and the target, for each arrangement and way of searching."""
    arrangements = [
        (f"evidence in the turn's first request, {WINDOW:,} window", "78%", "85%"),
        ("the same, when each sitting is its own chat and half are archived", *["within 5 points"] * 2),
    ]
    for (name, *targets), counts in zip(arrangements, measure(dialogues, embeddings), strict=True):
        yield f"{name}: by words alone", share(counts[0]), targets[0]
        if embeddings:
            yield f"{name}: with embeddings", share(counts[1]), targets[1]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuned-on", action="store_true", help="use only the dialogues that are left out")
    parser.add_argument("--embeddings", nargs=2, metavar=("BASE_URL", "MODEL"))
    parser.add_argument(
        "--cost", action="store_true", help="measure what an archive adds to the index instead"
    )
    options = parser.parse_args()
    dialogues = read(options.folder, tuned_on=options.tuned_on)
    if options.cost:
        print("bytes a message:", archive_cost(dialogues))
        return
    for row in rows(dialogues, options.embeddings):
        print("{}: {}; target {}".format(*row), flush=True)


if __name__ == "__main__":
    main()
