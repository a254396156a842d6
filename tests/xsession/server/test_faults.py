import pytest

from bench.faults import checks, injections
from bench.faults.run import Run
from tests.support.waiting import wait_until

ASKED = 'Message.objects.filter(role="user").first()'
BREAKAGES = {
    "sockets_equal_the_database": 'Message.objects.filter(role="assistant").update(content="Other words")',
    "messages_exist_once": f'Message.objects.filter(pk={ASKED}.pk).update(content="Lost")',
    "events_have_no_gap": 'Event.objects.order_by("seq").last().delete()',
    "nothing_is_stuck": 'Turn.objects.update(status="running")',
    "the_audit_chain_verifies": (
        "from django.db import connection\n"
        "connection.cursor().execute(\"UPDATE audit_entry SET action = 'nothing' WHERE seq = 2\")"
    ),
}


@pytest.mark.both_modes
def test_a_short_run_has_no_violation_and_every_check_can_fail(tmp_path, postgres):
    with Run(tmp_path, scaled_out=bool(postgres), seed=7, users=3) as run:
        run.start()
        kinds = injections.SCALED_OUT if postgres else injections.EITHER_MODE
        assert len(set(run.inject(len(kinds)))) == len(kinds)
        wait_until(lambda: run.tools.calls, "a tool call")
        run.settle()
        assert checks.violations(run) == {}

        api = run.users[0].api
        archive = api.post(f"conversations/{api.conversation()}/archive/")["id"]
        wait_until(lambda: api.get(f"archives/{archive}/")["status"] == "stored")
        next(tmp_path.glob(f"archives/*/{archive}.*")).write_bytes(b"damaged")
        assert checks.violations(run).keys() == {"copies_are_whole"}
        run.tools.calls.append(run.tools.calls[0])
        assert "no_call_ran_twice" in checks.violations(run)
        for check, breakage in BREAKAGES.items():
            run.stack.python(breakage)
            assert check in checks.violations(run)
