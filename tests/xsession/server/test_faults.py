import pytest

from bench.faults import checks, feature_checks, injections
from bench.faults.run import Run
from tests.support.waiting import wait_until

ASKED = 'Message.objects.filter(content__startswith="{}").first().pk'
CHANGE = f'Message.objects.filter(pk={ASKED}).update(content="{{}}")'
UPLOADED = 'Attachment.objects.filter(name="notes.txt").first()'
STORAGE = "import io\nfrom profiles import storage\n"
TURN_CALLS = 'ModelCall.objects.filter(purpose="turn", estimated=False)'
BREAKAGES = [
    # The check, words of its violation, and code for the server's database or a function of the run.
    ("no_work_waits", "wait for their webhook", 'Delivery.objects.update(status="pending")'),
    ("files_equal_their_rows", "has no row", STORAGE + 'storage.save("stray", io.BytesIO(b"Stray"))'),
    ("files_equal_their_rows", "has no file", STORAGE + f"storage.delete({UPLOADED}.original.file)"),
    (
        "files_equal_their_rows",
        "is lost",
        'Attachment.objects.filter(name="notes.txt").update(original=None)',
    ),
    ("the_index_equals_the_ledger", "have no vector", "Vector.objects.all().delete()"),
    ("the_index_equals_the_ledger", "differs from conversation", CHANGE.format("Answer", "Other words")),
    ("every_call_has_one_usage_row", "tokens off", "Meter.objects.update(tokens=1)"),
    (
        "every_call_has_one_usage_row",
        "did not charge",
        f"call = {TURN_CALLS}.first()\nimport uuid\ncall.pk = uuid.uuid4()\ncall.save(force_insert=True)",
    ),
    ("every_call_has_one_usage_row", "calls of", f'{TURN_CALLS}.filter(model="team").delete()'),
    ("nothing_held_is_gone", "the message", CHANGE.format("Said", "Lost")),
    ("nothing_held_is_gone", "the earlier title", "KeptCopy.objects.update(values={})"),
    ("nothing_held_is_gone", "the removed file", "KeptCopy.objects.all().delete()"),
    ("nothing_held_is_gone", "the gateway call", "GatewayRecord.objects.all().delete()"),
    (
        "nothing_erased_is_left",
        "in the table Message",
        lambda run: run.stack.python(CHANGE.format("[Erased]", run.admin.erased[0][0].word)),
    ),
    (
        "nothing_erased_is_left",
        "in the file stray",
        lambda run: run.stored_files()["stray"].write_text(run.admin.erased[0][0].word),
    ),
    ("nothing_erased_is_left", "stored 0 times", CHANGE.format("Kept", "Lost")),
    ("cases_find_each_text_once", "hits for", 'Hit.objects.filter(kind="message").first().delete()'),
    ("imports_arrive_once", "stored 0 times", CHANGE.format("Imported", "Lost")),
    ("gateway_sessions_are_stored_once", "stored 0 times", CHANGE.format("Asked", "Lost")),
    (
        "webhooks_get_every_event",
        "under 2 ids",
        lambda run: run.receiver.events.append(("another", run.receiver.events[0][1])),
    ),
    ("webhooks_get_every_event", "was not sent", lambda run: run.receiver.events.clear()),
    ("mail_arrives", "no invitation", lambda run: run.mail.mails.clear()),
    ("no_call_ran_twice", "ran 2 times", lambda run: run.tools.calls.append(run.tools.calls[0])),
    ("sockets_equal_the_database", "differs", 'Message.objects.filter(role="tool").update(content="Other")'),
    ("messages_exist_once", "stored 0 times", CHANGE.format("Message", "Lost")),
    ("events_have_no_gap", "a gap", 'Event.objects.order_by("seq").last().delete()'),
    ("copies_are_whole", "Archive", lambda run: damage_an_archive(run)),
    ("nothing_is_stuck", "is running", 'Turn.objects.update(status="running")'),
    (
        "the_audit_chain_verifies",
        "",
        "from django.db import connection\n"
        "connection.cursor().execute(\"UPDATE audit_entry SET action = 'nothing' WHERE seq = 2\")",
    ),
]


def damage_an_archive(run):
    api = run.users[0].api
    archive = api.post(f"conversations/{api.conversation()}/archive/")["id"]
    wait_until(lambda: api.get(f"archives/{archive}/")["status"] == "stored")
    next(path for name, path in run.stored_files().items() if archive in name).write_bytes(b"damaged")


@pytest.mark.both_modes
@pytest.mark.slow
def test_a_short_run_has_no_violation(tmp_path, postgres):
    with Run(tmp_path, scaled_out=bool(postgres), seed=7, users=2) as run:
        run.start()
        for user in run.users:
            user.start()
        every = injections.SCALED_OUT if postgres else injections.EITHER_MODE
        kinds = [kind for kind in every if kind is not injections.refuse_deliveries]
        assert len(set(run.inject(len(kinds), kinds))) == len(kinds)
        wait_until(lambda: run.tools.calls, "a tool call")
        run.settle()
        assert run.violations() == {}


@pytest.mark.slow
def test_every_check_passes_on_a_quiet_server_and_fails_once_what_it_guards_is_broken(tmp_path):
    by_name = {check.__name__: check for check in checks.CHECKS + feature_checks.CHECKS}
    assert {name for name, _, _ in BREAKAGES} == by_name.keys()
    with Run(tmp_path, scaled_out=False, seed=7, users=1) as run:
        run.start()
        for operation in ("tool", "attach", "gateway"):
            run.users[0].perform(operation)
        for operation in run.admin.OPERATIONS:
            run.admin.perform(operation)
        run.settle()
        assert run.violations() == {}

        for name, words, breakage in BREAKAGES:
            breakage(run) if callable(breakage) else run.stack.python(breakage)
            assert any(words in each for each in checks.violations(run, [by_name[name]]).get(name, ())), words
