"""The whole product as real processes: `serve` alone, or with a worker, PostgreSQL and Redis."""

import base64
import json
import os
import re
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

from tests.support.client import Client
from tests.support.forked import Forked
from tests.support.services import Redis
from tests.support.waiting import free_port, wait_until

ROOT = Path(__file__).parents[2]
XSESSION = [sys.executable, str(ROOT / "manage.py")]
CONSOLE = [sys.executable, str(ROOT / "tests/support/console.py")]


def new_key():
    return base64.urlsafe_b64encode(os.urandom(32)).decode()


def clean_environment():
    # Without its bytecode, each of the many processes would compile the whole product again.
    ours = re.compile("XSESSION_|DATABASE_URL|REDIS_URL|PYTHONDONTWRITEBYTECODE")
    return {name: value for name, value in os.environ.items() if not ours.match(name)}


class Stack:
    forks = False
    """Whether its processes start by `Forked`, which is quicker. Benchmarks start them as a user does."""

    def __init__(self, folder, *, database_url=None, program=XSESSION, **settings):
        self.folder, self.data, self.program = folder, folder / "data", program
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.scaled_out = database_url is not None
        self.env = clean_environment() | {
            "XSESSION_DATA_DIR": str(self.data),
            "XSESSION_ALLOW_PRIVATE_ENDPOINTS": "true",
            "XSESSION_REQUESTS_PER_MINUTE": "0",
        }
        self.redis = Redis() if self.scaled_out else None
        if self.scaled_out:
            self.env |= {
                "DATABASE_URL": database_url,
                "REDIS_URL": self.redis.url,
                "XSESSION_ENCRYPTION_KEYS": new_key(),
            }
        self.env |= settings
        self.processes = {}
        self._console = None
        self._log = folder / "output.log"
        self._log.touch()

    @property
    def worker(self):
        """The process that runs the turns."""
        return self.processes["worker" if self.scaled_out else "web"]

    def start(self):
        """Starts whichever of its processes are not running."""
        wanted = {"web": (["serve", "--port", str(self.port)], "is serving at")}
        if self.scaled_out:
            wanted["worker"] = (["worker"], "worker is ready")
        seen = len(self.log())
        missing = [
            name for name in wanted if name not in self.processes or self.processes[name].poll() is not None
        ]
        for name in missing:
            self.spawn(name, *wanted[name][0])
        for name in missing:
            self.wait_for_output(name, wanted[name][1], after=seen)
        return self

    def spawn(self, name, *arguments):
        with self._log.open("ab") as log:
            self.processes[name] = self._start([*self.program, *arguments], self.env, log, log)

    def _start(self, command, env, stdout, stderr, stdin=None):
        start = Forked if self.forks and command[0] == sys.executable else subprocess.Popen
        with Path(os.devnull).open() as nothing:
            return start(
                command, env=env, cwd=self.folder, stdin=stdin or nothing, stdout=stdout, stderr=stderr
            )

    def wait_for_output(self, name, text, *, after):
        def printed():
            assert self.processes[name].poll() is None, self.log()
            return text in self.log()[after:]

        wait_until(printed, f"{name} to start", timeout=120)

    def kill(self):
        """kill -9."""
        for process in self.processes.values():
            process.kill()
        for process in self.processes.values():
            process.wait()

    def close(self):
        self.kill()
        if self._console:
            self._console.kill()
            self._console.wait()
            self._questions.close()
            self._answers.close()
        if self.redis:
            self.redis.stop()

    def log(self):
        return self._log.read_text(errors="replace")

    def setup_link(self):
        return wait_until(lambda: re.findall(r"http\S+/setup/\S+", self.log()), "the setup link")[-1]

    def run(self, *arguments, **settings):
        """A command as the operator runs it."""
        with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
            process = self._start([*self.program, *arguments], self.env | settings, stdout, stderr)
            try:
                status = process.wait(120)
            finally:
                process.kill()
            stdout.seek(0)
            stderr.seek(0)
            return subprocess.CompletedProcess(arguments, status, stdout.read(), stderr.read())

    def python(self, code):
        """Runs code with every model in scope, on this stack's database. Returns its `result`, as JSON."""
        if self._console is None:
            self._start_console()
        print(json.dumps(code), file=self._questions, flush=True)
        answer = json.loads(self._answers.readline())
        assert "error" not in answer, answer["error"]
        return answer["result"]

    def _start_console(self):
        (asked, ask), (hear, tell) = os.pipe(), os.pipe()
        self._questions, self._answers = os.fdopen(ask, "w"), os.fdopen(hear)
        env = self.env | {"DJANGO_SETTINGS_MODULE": "xsession.settings"}
        with os.fdopen(asked) as stdin, os.fdopen(tell, "w") as stdout:
            self._console = self._start(CONSOLE, env, stdout, sys.__stderr__, stdin)

    def command(self, *arguments):
        """What a command prints; quicker than `run`."""
        return self.python(f"result = command(*{arguments!r})")

    def client(self, role="owner", *, tenant=None, password=None):
        """A new person with a token, by default in a new tenant."""
        email, tenant = f"{role}-{uuid.uuid4().hex[:8]}@example.com", tenant or f"t{uuid.uuid4().hex[:8]}"
        self.command("adduser", email, "--tenant", tenant, "--role", role)
        if password:
            self.python(
                f"user = User.objects.get(email={email!r}); user.set_password({password!r}); user.save()"
            )
        return Client(self.url, self.command("token", email, "--tenant", tenant), email=email, tenant=tenant)
