"""The whole product as real processes: `serve` alone, or with a worker, PostgreSQL and Redis."""

import base64
import json
import os
import re
import subprocess
import sys
import uuid
from pathlib import Path

from tests.support.client import Client
from tests.support.services import Redis
from tests.support.waiting import free_port, wait_until

ROOT = Path(__file__).parents[2]
XSESSION = [sys.executable, str(ROOT / "manage.py")]


def new_key():
    return base64.urlsafe_b64encode(os.urandom(32)).decode()


def clean_environment():
    # Without its bytecode, each of the many processes would compile the whole product again.
    ours = re.compile("XSESSION_|DATABASE_URL|REDIS_URL|PYTHONDONTWRITEBYTECODE")
    return {name: value for name, value in os.environ.items() if not ours.match(name)}


class Stack:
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
            self.processes[name] = subprocess.Popen(
                [*self.program, *arguments], env=self.env, cwd=self.folder, stdout=log, stderr=log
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
            self._console.communicate()
        if self.redis:
            self.redis.stop()

    def log(self):
        return self._log.read_text(errors="replace")

    def setup_link(self):
        return wait_until(lambda: re.findall(r"http\S+/setup/\S+", self.log()), "the setup link")[-1]

    def run(self, *arguments, **settings):
        """A command as the operator runs it."""
        return subprocess.run(
            [*self.program, *arguments],
            env=self.env | settings,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )

    def python(self, code):
        """Runs code with every model in scope, on this stack's database. Returns its `result`, as JSON."""
        if self._console is None:
            self._console = subprocess.Popen(
                [sys.executable, "-m", "tests.support.console"],
                env=self.env | {"DJANGO_SETTINGS_MODULE": "xsession.settings"},
                cwd=ROOT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        print(json.dumps(code), file=self._console.stdin, flush=True)
        answer = json.loads(self._console.stdout.readline())
        assert "error" not in answer, answer["error"]
        return answer["result"]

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
