"""What must hold of files, the index, usage, holds, erasures, imports, cases, webhooks and mail.

Each check yields its violations. It compares the server's rows with the storage, or with what a client, the
model or a receiver saw for itself.
"""

import json
from collections import Counter, defaultdict

from bench.faults.provider import Charge

WAITING = """
from chat.search.status import status_of
people = Principal.objects.filter(is_active=True).values_list("pk", flat=True)
result = [f"{count} texts of {id} wait to be indexed" for id in people if (count := status_of(id).pending)]
queues = {
    "removed files wait to leave the index": IndexedFile.objects.filter(version=""),
    "events wait for their webhook": Delivery.objects.filter(status="pending"),
    "notifications wait to be mailed": Notification.objects.exclude(mail_at=None),
}
result += [f"{rows.count()} {what}" for what, rows in queues.items() if rows.exists()]
"""
INDEX = """
from chat.documents import verification
from chat.search import upkeep
result = [*upkeep.problems(), *verification.problems()]
embedded = MemorySettings.objects.exclude(embedding_profile=None).values("pk")
wrong = {
    "passages have no source": Passage.objects.exclude(source__in=Source.objects.all()),
    "passages have no vector": Passage.objects.filter(scope__in=embedded, seq__gt=0, vector=None),
    "vectors have no passage": Vector.objects.exclude(passage__in=Passage.objects.all()),
}
result += [f"{rows.count()} {what}" for what, rows in wrong.items() if rows.exists()]
"""
TRACES = """
from django.apps import apps
result = []
for model in apps.get_models():
    text = repr(list(model.objects.values_list())).lower()
    result += [[word, model.__name__] for word in {words!r} if word in text]
"""


def _values(run, rows, *columns):
    return [tuple(row) for row in run.stack.python(f"result = list({rows}.values_list(*{columns!r}))")]


def _stored_once(state, texts):
    stored = Counter(text for row in state.values() for _, _, text in row["messages"])
    return (f"{text[:60]} is stored {stored[text]} times" for text in texts if stored[text] != 1)


def no_work_waits(run, state):
    yield from run.stack.python(WAITING)


def files_equal_their_rows(run, state):
    named = {
        name
        for model in ("Blob", "Archive", "Import")
        for (name,) in _values(run, f"{model}.objects.exclude(file='')", "file")
    }
    yield from (f"the file {name} has no row" for name in sorted(run.stored_files().keys() - named))
    yield from (f"the row of {name} has no file" for name in sorted(named - run.stored_files().keys()))
    yield from run.stack.python(
        "from chat.files.verification import verify_blobs\nresult = verify_blobs()[1]"
    )
    attached = set(_values(run, "Attachment.objects", "conversation", "key", "original__sha256"))
    for user in run.users:
        yield from (f"the attachment {each[1]} is lost" for each in user.attachments if each not in attached)


def the_index_equals_the_ledger(run, state):
    yield from run.stack.python(INDEX)
    for user in run.users:
        for conversation, texts in user.acknowledged.items():
            for word in {text.split()[1].rstrip("?") for text in texts[:1] + texts[-1:]}:
                hits = user.api.get("search/", q=word, conversation=conversation)["results"]
                if (found := sum(hit["role"] == "user" for hit in hits)) != 1:
                    yield f"a search of {conversation} finds {word} {found} times"


def every_call_has_one_usage_row(run, state):
    """A retry repeats the body of its call, so calls are counted by their bodies."""
    bodies = defaultdict(set)
    for digest, charge in run.provider.requests:
        bodies[charge.model, charge.purpose].add(digest)
    rows = Counter(_values(run, "ModelCall.objects", "model", "purpose"))
    for kind, calls in bodies.items():
        if rows[kind] < len(calls):
            yield f"{len(calls)} calls of {kind} have {rows[kind]} rows"
    exact = Counter(
        _values(run, "ModelCall.objects.filter(estimated=False, prompt_tokens__gt=0)", *Charge._fields)
    )
    for row in exact - Counter(charge for _, charge in run.provider.requests):
        yield f"the model did not charge {row} as often as it is counted"
    difference = Counter()
    for member, *tokens in _values(
        run, "ModelCall.objects", "principal", "prompt_tokens", "completion_tokens"
    ):
        difference[member] += sum(tokens)
    for member, tokens in _values(run, "Meter.objects", "principal", "tokens"):
        difference[member] -= tokens
    yield from (f"the meter of {id} is {tokens} tokens off" for id, tokens in difference.items() if tokens)


def nothing_held_is_gone(run, state):
    kept = _values(run, "KeptCopy.objects", "object_id", "values__title", "original__sha256")
    projects = {id for (id,) in _values(run, "Project.objects", "pk")}
    records = _values(run, "GatewayRecord.objects", "owner", "extracted__file")
    files = run.stored_files()
    for work in run.admin.held:
        messages = state.get(work.conversation, {}).get("messages", ())
        requests = (
            files[name].read_text() for owner, name in records if owner == work.member and name in files
        )
        there = {
            "message": f"Said {work.word}." in (text for _, _, text in messages),
            "project": work.project in projects,
            "earlier title": (work.conversation, f"Title {work.word}", None) in kept,
            "removed file": (work.file, None, work.sha256) in kept,
            "gateway call": any(work.word in text for text in requests),
        }
        yield from (f"the {what} of {work.member} is gone" for what, found in there.items() if not found)


def nothing_erased_is_left(run, state):
    words = [work.word for work, _ in run.admin.erased]
    for word, table in run.stack.python(TRACES.format(words=words)):
        yield f"{word} is still in the table {table}"
    for name, path in run.stored_files().items():
        content = path.read_bytes()
        yield from (f"{word} is still in the file {name}" for word in words if word.encode() in content)
    for work, _ in run.admin.erased:
        if work.conversation in state:
            yield f"the conversation {work.conversation} is still there"
    yield from _stored_once(state, (others_text for _, others_text in run.admin.erased))


def imports_arrive_once(run, state):
    yield from _stored_once(state, (text for texts in run.admin.imported.values() for text in texts))


def gateway_sessions_are_stored_once(run, state):
    yield from _stored_once(state, (text for user in run.users for text in user.gateway_texts))


def cases_find_each_text_once(run, state):
    hits = defaultdict(list)
    for case, message in _values(run, "Hit.objects.filter(kind='message')", "case", "item_id"):
        hits[case].append(message)
    for case, word in run.admin.cases.items():
        wanted = [id for row in state.values() for id, _, text in row["messages"] if word in text]
        if sorted(hits[case]) != sorted(wanted):
            yield f"case {case} has {len(hits[case])} hits for {len(wanted)} messages"


def webhooks_get_every_event(run, state):
    ids, data = defaultdict(set), defaultdict(list)
    for id, event in run.receiver.events:
        ids[json.dumps([event["type"], event["data"]], sort_keys=True)].add(id)
        data[event["type"]].append(event["data"])
    ended = {each["turn_id"] for each in data["turn.ended"]}
    for user in run.users:
        yield from (f"the end of turn {id} was not sent" for id in user.turns if id not in ended)
    sent = {each["hash"] for each in data["audit.recorded"]}
    log = _values(run, "Entry.objects", "hash", "action")
    for hash, action in log:
        if hash not in sent and hash not in run.audited_before_webhooks:
            yield f"an audit row, {action}, was not sent"
    yield from (f"the audit row {hash} was sent, but not stored" for hash in sent - dict(log).keys())
    # A restore that is tried again can fail again, and those events read the same.
    failures = Counter(
        json.loads(details)["archive"]
        for (details,) in _values(
            run, "Entry.objects.filter(action='conversation.restore_failed')", "details"
        )
    )
    for event, each in ids.items():
        kind, about = json.loads(event)
        if len(each) > max(failures[about["archive_id"]] if kind == "archive.failed" else 1, 1):
            yield f"{event} came under {len(each)} ids"


def mail_arrives(run, state):
    yield from (f"{address} got no invitation" for address in run.admin.invited if not run.mail.to(address))


CHECKS = [
    no_work_waits,
    files_equal_their_rows,
    the_index_equals_the_ledger,
    every_call_has_one_usage_row,
    nothing_held_is_gone,
    nothing_erased_is_left,
    imports_arrive_once,
    gateway_sessions_are_stored_once,
    cases_find_each_text_once,
    webhooks_get_every_event,
    mail_arrives,
]
