"""Each fault, and its repair. A fault returns once the product is running again."""

import contextlib
import resource
import signal
import time

import redis

from bench.faults.client import restarting

LEASE_SECONDS = 3


def _kill(run, name):
    restarting.set()
    try:
        run.stack.processes[name].kill()
        run.stack.processes[name].wait()
        run.stack.start()
    finally:
        restarting.clear()


def kill_web(run):
    _kill(run, "web")


def kill_worker(run):
    _kill(run, "worker")


def pause_worker(run):
    run.stack.worker.send_signal(signal.SIGSTOP)
    time.sleep(LEASE_SECONDS + 1.5)
    run.stack.worker.send_signal(signal.SIGCONT)


def restart_redis(run):
    run.stack.redis.stop()
    time.sleep(run.chance.random())
    run.stack.redis.start()


def flush_redis(run):
    with contextlib.closing(redis.Redis.from_url(run.stack.redis.url)) as client:
        client.flushall()


def restart_postgres(run):
    run.postgres.stop()
    time.sleep(run.chance.random())
    run.postgres.start()


def fill_disk(run):
    """A limit of zero on file size fails every write as a full disk does, and needs no privilege."""
    pids = [process.pid for process in run.stack.processes.values()]
    before = resource.prlimit(pids[0], resource.RLIMIT_FSIZE)
    for pid in pids:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, before[1]))
    time.sleep(1 + run.chance.random())
    for pid in pids:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)


def break_storage(run):
    """The archive folder is a link, which for a while leads to a plain file."""
    run.point_storage_at(run.stack.folder / "output.log")
    time.sleep(1 + 2 * run.chance.random())
    run.point_storage_at(run.stack.folder / "archives")


def _provider(run, **trouble):
    run.provider.trouble = trouble
    time.sleep(1.5)
    run.provider.trouble = None


def hang_provider(run):
    _provider(run, pause_after=3)


def cut_provider(run):
    _provider(run, cut=True)


def refuse_deliveries(run):
    run.receiver.down = run.mail.down = True
    time.sleep(1.5)
    run.receiver.down = run.mail.down = False


EITHER_MODE = [
    kill_web,
    pause_worker,
    fill_disk,
    break_storage,
    hang_provider,
    cut_provider,
    refuse_deliveries,
]
SCALED_OUT = [*EITHER_MODE, kill_worker, restart_redis, flush_redis, restart_postgres]
