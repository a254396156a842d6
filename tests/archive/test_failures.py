"""Whatever fails, and whenever, a whole copy exists, and the work ends by itself."""

import errno
import io
import itertools
import shutil
import sys
from contextlib import contextmanager, suppress

import pytest
from django.core.files.storage import storages
from django.db import OperationalError, connection, transaction

from archive.models import Archive
from archive.moves import steps
from archive.moves.verification import verify_archives
from chat.jobs.leases import LeaseLost
from chat.models import Job
from profiles import storage
from profiles.tenants.errors import Refusal
from tests.archive.sample import counts
from tests.support import moves
from tests.support.stack import ROOT
from tests.support.waiting import wait_until

FULL = OSError(errno.ENOSPC, "No space left on device")


@contextmanager
def undone(files):
    saved = files.with_name("saved")
    files.mkdir(exist_ok=True)
    shutil.copytree(files, saved)
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    shutil.rmtree(files)
    saved.rename(files)


@pytest.fixture(params=["archive", "restore"])
def move(request, chat):
    """Has been asked for. It is the check that it has been made."""
    archive = chat.person.create(f"conversations/{chat.id}/archive/")
    if request.param == "archive":
        return chat.is_stored
    moves.run_jobs()
    chat.person.create(f"archives/{archive['id']}/restore/")
    return chat.is_live


def test_a_worker_that_stops_after_any_step_is_succeeded_and_cannot_write_again(chat, files, move):
    for taken in range(100):
        with undone(files):
            stopped = moves.claim()
            if len(list(itertools.islice(stopped, taken))) < taken:
                break
            assert chat.has_a_whole_copy()
            moves.run_jobs()
            with pytest.raises(LeaseLost):
                list(stopped)
            assert move(), taken
    assert 5 < taken < 99


class Fault:
    """Lets a number of operations through, and fails the next."""

    def __init__(self, passing, error):
        self.passing, self.error = passing, error

    def __call__(self):
        self.passing -= 1
        if self.passing == -1:
            raise self.error

    def before(self, function):
        return lambda *args, **kwargs: (self(), function(*args, **kwargs))[1]


def fail_each_in_turn(chat, files, error, inject):
    """Returns the error codes that the user was shown."""
    codes = set()
    for passing in range(200):
        fault = Fault(passing, error)
        with undone(files):
            with inject(fault), suppress(Refusal, type(error)):
                moves.run_jobs()
            if fault.passing >= 0:
                return codes
            assert chat.has_a_whole_copy(), passing
            moves.run_jobs()
            assert chat.is_live() or chat.is_stored(), passing
            assert verify_archives().problems == []
            codes.add(Archive.objects.get().error_code)
    raise AssertionError("The move never ended.")


@pytest.mark.parametrize(("error", "code"), [(FULL, "disk_full"), (TimeoutError("bucket"), "storage_error")])
@pytest.mark.one_process
def test_the_storage_or_the_disk_fails_at_any_operation(chat, files, move, error, code):
    @contextmanager
    def inject(fault):
        class Scratch(io.BytesIO):
            write, flush = fault.before(io.BytesIO.write), fault.before(io.BytesIO.flush)

        with pytest.MonkeyPatch.context() as patch:
            for name in ("_save", "_open", "delete"):
                patch.setattr(storages["archives"], name, fault.before(getattr(storages["archives"], name)))
            # By then the file is there, as it is when a disk fills up half way.
            patch.setattr("os.fsync", fault.before(lambda descriptor: None))
            patch.setattr(storage, "scratch", fault.before(Scratch))
            yield

    assert fail_each_in_turn(chat, files, error, inject) - {""} == {code}


@pytest.mark.one_process
def test_the_database_fails_at_any_write(chat, files, move):
    def inject(fault):
        def execute(run, sql, *rest):
            # A lease's renewal and a report of progress change nothing that matters.
            if sql.startswith(("INSERT", "DELETE", "UPDATE")) and not sql.startswith(
                ('UPDATE "chat_job"', 'UPDATE "archive_archive" SET "progress"')
            ):
                fault()
            return run(sql, *rest)

        return connection.execute_wrapper(execute)

    error = OperationalError("database or disk is full")
    assert fail_each_in_turn(chat, files, error, inject) == {"", "storage_error"}


def test_a_storage_that_garbles_the_file_costs_no_row(chat, monkeypatch):
    save = storage.save
    monkeypatch.setattr(storage, "save", lambda name, file: save(name, io.BytesIO(b"other bytes")))

    archive = moves.archive(chat.person, chat.id)

    assert (archive["status"], archive["error"]["code"]) == ("failed", "archive_damaged")
    assert chat.is_live()


def test_no_more_rows_go_once_the_file_is_lost(chat, files):
    chat.person.create(f"conversations/{chat.id}/archive/")
    next(_ for _ in moves.claim() if Archive.objects.get().sha256)
    next(files.glob("*/*.zst")).unlink()

    with suppress(Refusal):
        moves.run_jobs()

    assert chat.rows() == chat.original


def test_a_copy_that_keeps_killing_its_worker_fails(chat):
    chat.person.create(f"conversations/{chat.id}/archive/")
    Job.objects.update(attempts=steps.MOST_COPIES)
    moves.run_jobs()

    assert Archive.objects.get().error_code == "interrupted"
    assert chat.is_live()


@pytest.mark.one_process
def test_a_deletion_during_any_step_of_a_move_leaves_nothing(chat, files, move):
    for taken in range(100):
        with undone(files):
            moving = moves.claim()
            if len(list(itertools.islice(moving, taken))) < taken:
                break
            assert chat.person.api.delete(chat.url).status_code == 204
            moves.run_jobs()
            with pytest.raises(LeaseLost):
                list(moving)
            assert not any(counts().values())
            assert not list(storage.names()), taken
    assert 5 < taken < 99


def test_real_processes_are_killed_in_the_middle_of_each_move(new_stack, model):
    stack = new_stack(XSESSION_LEASE_SECONDS="3")
    stack.program = [sys.executable, str(ROOT / "tests/archive/crashing.py")]
    api = stack.start().client()
    api.profile(model)
    id = api.conversation(title="Long")
    stack.python(f"from bench.archives import fill; fill({id!r}, 500, None)")
    before = api.messages(id), api.get(f"conversations/{id}/request/")

    def killed_and_started_again(*, next_at):
        assert stack.worker.wait(60) == -9
        stack.data.joinpath("crash").write_text(next_at)
        stack.start()

    def reaches(status):
        wait_until(lambda: api.get(f"archives/{archive['id']}/")["status"] == status, status)

    stack.data.joinpath("crash").write_text("saved")
    archive = api.post(f"conversations/{id}/archive/")
    killed_and_started_again(next_at="removing")
    killed_and_started_again(next_at="inserting")
    reaches("stored")
    api.post(f"archives/{archive['id']}/restore/")
    killed_and_started_again(next_at="")
    reaches("restored")

    assert (api.messages(id), api.get(f"conversations/{id}/request/")) == before
    assert api.say(id, "Still there?")["status"] == "completed"
    wait_until(lambda: not list(stack.data.glob("archives/*/*.zst")), "the file to go")
    assert stack.command("verify").endswith("No problem found.")
