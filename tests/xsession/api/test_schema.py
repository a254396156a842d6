"""Schemathesis against the running server, on rows that exist, with a fixed seed."""

import os
import subprocess
import sys

import pytest

from tests.support.model import Say
from tests.support.waiting import wait_until

EXAMPLES = os.environ.get("SCHEMA_EXAMPLES", "4")
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# These would end the caller's own access, or have the server look up a made-up host.
LEFT_OUT = r"/(members|tokens)/\{id\}/$|/sign-in/"
# A generated address is replaced by one that is no URL, so that the server never calls a made-up host.
HOOKS = """
import schemathesis

@schemathesis.hook
def before_call(context, case, kwargs):
    for name in {"url", "base_url"} & set(case.body if isinstance(case.body, dict) else ()):
        case.body[name] = "no address"
"""


def rows_of_each_kind(api, model):
    conversation, old = api.conversation(title="Live", session_id="job-1"), api.conversation(title="Old")
    model.queue(Say(calls=[("nothing", {})]))
    turn = api.say(conversation, "Never use Docker in this project.")
    for _ in range(2):
        api.say(conversation, "And then?")
    archive = api.post(f"conversations/{old}/archive/")["id"]
    wait_until(lambda: api.get(f"archives/{archive}/")["status"] == "stored")
    path = f"conversations/{conversation}/"
    return {
        # First, so that the conversation below stays live for the other routes.
        "conversations/.id./archive": api.conversation(title="Spare"),
        "conversations": conversation,
        "turns": turn["id"],
        "archives": archive,
        "sessions": "job-1",
        "messages": api.messages(conversation)[0]["id"],
        "constraints": api.all(path + "constraints/")[0]["id"],
        "tool-calls": api.all(path + "tool-calls/")[0]["id"],
        "summaries": api.post(path + "compact/", external=True)["id"],
        "profiles": api.profile(model, name="Spare")["id"],
        "groups": api.post("groups/", name="G")["id"],
        "projects": api.post("projects/", name="P")["id"],
        "prompts": api.post("prompts/", name="P", text="Review")["id"],
        "tool-servers": api.post("tool-servers/", name="T", url=f"{model.url}/mcp")["id"],
    }


@pytest.mark.timeout(1200)
@pytest.mark.one_process
@pytest.mark.slow
def test_no_answer_is_a_server_error_or_departs_from_the_schema(new_stack, model, tmp_path):
    stack = new_stack(XSESSION_ALLOW_PRIVATE_ENDPOINTS=model.address).start()
    api = stack.client()
    api.profile(model)
    known = rows_of_each_kind(api, model)
    (tmp_path / "hooks.py").write_text(HOOKS)
    (tmp_path / "schemathesis.toml").write_text(
        "".join(
            f'[[operations]]\ninclude-path-regex = "^/api/v1/{name}/"\n'
            f'exclude-method = "DELETE"\nparameters = {{ id = "{id}" }}\n'
            for name, id in known.items()
        )
    )
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{stack.url}/api/v1/schema/"]
    command += [
        "-H",
        f"Authorization: Bearer {api.token}",
        "--checks",
        CHECKS,
        "--exclude-path-regex",
        LEFT_OUT,
    ]
    command += ["--phases", "fuzzing", "--max-examples", EXAMPLES, "--seed", "1", "--no-shrink", "--no-color"]
    command += ["--suppress-health-check", "all", "--request-timeout", "60"]
    environment = os.environ | {"SCHEMATHESIS_HOOKS": "hooks", "PYTHONPATH": str(tmp_path)}
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout[-12_000:] + run.stderr
    assert "Traceback" not in stack.log()
