"""What must hold after any faults. Each check yields its violations."""

import contextlib
import json
from collections import Counter

from tests.support.waiting import wait_until

STATE = """
from collections import defaultdict
messages, events = defaultdict(list), defaultdict(list)
for conversation, *row in Message.objects.order_by("seq").values_list("conversation", "id", "seq", "content"):
    messages[conversation].append(row)
for conversation, seq in Event.objects.order_by("seq").values_list("conversation", "seq"):
    events[conversation].append(seq)
result = {
    str(row["id"]): row | {"messages": messages[row["id"]], "events": events[row["id"]]}
    for row in Conversation.objects.values("id", "status", "last_seq", "last_event")
}
"""
OPEN = """
turns = Turn.objects.filter(status__in=Turn.LIVE)
result = [f"turn {row.id} is {row.status}" for row in turns]
result += [f"a {job.kind} job is left" for job in Job.objects.all()]
"""


def messages_exist_once(run, state):
    for user in run.users:
        for conversation, texts in user.acknowledged.items():
            stored = Counter(text for _, _, text in state.get(conversation, {}).get("messages", ()))
            if state.get(conversation, {}).get("status") != "archived":
                yield from (
                    f"{text[:40]} is stored {stored[text]} times" for text in texts if stored[text] != 1
                )


def events_have_no_gap(run, state):
    for id, row in state.items():
        # The oldest are pruned, or went with an archive.
        if row["events"] != list(range(row["last_event"] - len(row["events"]) + 1, row["last_event"] + 1)):
            yield f"the events of {id} have a gap"


def no_call_ran_twice(run, state):
    calls = Counter(json.dumps(call) for call in run.tools.calls)
    yield from (f"{call} ran {count} times" for call, count in calls.items() if count > 1)


def nothing_is_stuck(run, state):
    yield from run.stack.python(OPEN)
    yield from (problem for client in run.clients for problem in client.problems)


def copies_are_whole(run, state):
    for id, row in state.items():
        if row["status"] != "archived" and [seq for _, seq, _ in row["messages"]] != list(
            range(1, row["last_seq"] + 1)
        ):
            yield f"conversation {id} ({row['status']}) is not whole"
    yield from run.stack.python(
        "from archive.moves.verification import verify_archives\nresult = verify_archives().problems"
    )


def the_audit_chain_verifies(run, state):
    verdicts = "(verify_chain(id) for id in chained_tenants())"
    yield from run.stack.python(
        f"from profiles.audit.verify import *\nresult = [v.problem for v in {verdicts} if v.problem]"
    )


def sockets_equal_the_database(run, state):
    for user in run.users:
        for id, watcher in user.watchers.items():
            yield from watcher.wrong
            if state[id]["status"] == "active":
                with contextlib.suppress(AssertionError):
                    wait_until(lambda: watcher.seq == state[id]["last_event"], timeout=15)  # noqa: B023
                stored = {message: text for message, _, text in state[id]["messages"]}
                if watcher.messages != stored:
                    yield (
                        f"the socket of {id} differs from the database: {len(watcher.messages)} messages "
                        f"of {len(stored)}, at event {watcher.seq} of {state[id]['last_event']}"
                    )


CHECKS = [
    messages_exist_once,
    events_have_no_gap,
    no_call_ran_twice,
    nothing_is_stuck,
    copies_are_whole,
    the_audit_chain_verifies,
    sockets_equal_the_database,
]


def violations(run, checks=CHECKS):
    """Lists them by the name of each check that has any."""
    state = run.stack.python(STATE)
    return {check.__name__: found for check in checks if (found := list(check(run, state)))}
