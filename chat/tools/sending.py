"""Sends one recorded call, at most once. Turns and apps both come through here."""

import json

from chat import calls, runtime
from chat.conversations.access import require_writer
from chat.conversations.readers import usable_session_id
from chat.jobs import leases
from chat.jobs.kinds import Running
from chat.models import Conversation, ToolRun
from chat.tools import catalogue, runs
from chat.tools.problems import TOO_LARGE, ToolProblem
from chat.tools.remote import Remote
from chat.tools.results import error
from chat.tools.servers import chosen_servers
from profiles.tenants.errors import Refusal


def remote_for(conversation: Conversation, run: ToolRun) -> Remote | None:
    """The server to send the call to.

    None, with the call settled, if its tool or its starter's access is gone.
    """
    try:
        calls.require_may_call(conversation.acting_id)
        require_writer(conversation)
    except Refusal as refusal:
        runs.give_up(run, refusal.message)
        return None
    off = conversation.disabled_tools.get(str(run.server_id), ())
    for server in chosen_servers(conversation):
        if server.id == run.server_id and run.name not in off:
            return Remote(server, conversation.acting_id, conversation.id)
    runs.give_up(run, "Its tool was switched off, or its server removed.")
    return None


def aim_or_refuse(
    conversation: Conversation, run: ToolRun, entry: catalogue.Entry, arguments: dict[str, object]
) -> None:
    arguments = entry.with_session(arguments, usable_session_id(conversation))
    runs.aim(run, entry, arguments)
    if entry.lacks_session(arguments):
        runs.give_up(run, "This tool needs a logical session, and the user has attached none.")


async def send(running: Running, run: ToolRun, remote: Remote) -> None:
    """Leaves the call settled, for the caller to store with `runs.end`."""
    try:
        with remote.staying_connected():
            await runtime.unless(running.stop, remote.ready())
            result = None
            if not running.stop.is_set():
                await leases.write(running, runs.start, run)
                result = await runtime.unless(running.stop, remote.call(run.name, json.loads(run.arguments)))
    except ToolProblem as problem:
        if problem.code == TOO_LARGE and run.started_at:
            runs.settle(run, error(runs.too_large("too large")))
        else:
            runs.give_up(run, problem.message, turned_away=problem.turned_away)
        return
    if result is None:
        runs.give_up(run, runs.STOPPED)
    else:
        runs.settle(run, result)
