"""Starts a Python program as a real process of its own, forked from one that has loaded the libraries.

Importing them is two thirds of the time to start xsession, which the tests do hundreds of times.
"""

import gc
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
from multiprocessing.connection import Connection

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "tests.support.preloaded"])


class Forked:
    """As much of `subprocess.Popen` as the tests use. The command is Python, a script and its arguments."""

    def __init__(self, command, *, env, cwd, stdin, stdout, stderr):
        self.args = [str(part) for part in command[1:]]
        streams = [Connection(os.dup(file.fileno())) for file in (stdin, stdout, stderr)]
        self._process = _FORKS.Process(target=_run, args=(self.args, env, cwd, streams), daemon=True)
        self._process.start()
        self.pid = self._process.pid
        for stream in streams:
            stream.close()

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self._process.kill()


def _run(arguments, env, cwd, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    sys.stdin = sys.__stdin__ = os.fdopen(0)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    gc.freeze()
    sys.argv = arguments
    runpy.run_path(arguments[0], run_name="__main__")
