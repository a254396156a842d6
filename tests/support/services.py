"""Throwaway PostgreSQL, PgBouncer and Redis servers on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.support.needs import find, need
from tests.support.waiting import accepts, free_port, wait_until

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Postgres:
    def __init__(self, *, durable=False, kept=None):
        """`kept` is a folder in which the data stays from one run to the next."""
        self.port, self._kept = free_port(), kept
        self._syncing = [] if durable else ["-F"]
        self._folder = kept or Path(tempfile.mkdtemp(prefix="xsession-postgres-"))
        self._folder.mkdir(exist_ok=True)
        # PostgreSQL refuses to run as root.
        self._as = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}
        if self._as:
            shutil.chown(self._folder, "nobody")
        # In the C locale it knows the case of ASCII letters only, which xsession must not depend on.
        options = ["-U", "xsession", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"]
        if not any(self._folder.iterdir()):
            subprocess.run([find("initdb"), "-D", self._folder, *options], check=True, **QUIET, **self._as)
        self.start()

    def start(self):
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-N", "200", *self._syncing]
        self._process = subprocess.Popen(
            [find("postgres"), "-D", self._folder, *options], **QUIET, **self._as
        )
        self.pid = self._process.pid
        wait_until(self._answers, "PostgreSQL to start")

    def stop(self):
        self._process.send_signal(signal.SIGINT)
        self._process.wait(60)

    def close(self):
        self.stop()
        if not self._kept:
            shutil.rmtree(self._folder)

    def url(self, database="postgres"):
        return f"postgres://xsession@127.0.0.1:{self.port}/{database}"

    def new_database(self, template="template1", options=""):
        name = f"x{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} {options}")
        return name

    def _answers(self):
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True


class PgBouncer:
    """In transaction mode. It wipes a session after each transaction, so whatever relies on one fails."""

    def __init__(self, postgres):
        program, self.port = need("pgbouncer"), free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="xsession-pgbouncer-"))
        self._folder.chmod(0o755)
        (self._folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=xsession\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 8\nmax_client_conn = 200\n"
            "server_reset_query = DISCARD ALL\nserver_reset_query_always = 1\n"
        )
        user = ["-u", "nobody"] if os.geteuid() == 0 else []
        self._process = subprocess.Popen([program, *user, self._folder / "pgbouncer.ini"], **QUIET)
        wait_until(lambda: accepts(self.port), "PgBouncer to start")

    def url(self, database):
        return f"postgres://xsession@127.0.0.1:{self.port}/{database}"

    def close(self):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)


class Redis:
    def __init__(self, *, certificates=None):
        """With `certificates`, a folder that `make_certificate` filled, it speaks TLS only."""
        self.port, self._certificates = free_port(), certificates
        self.url = f"{'rediss' if certificates else 'redis'}://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        if folder := self._certificates:
            options += ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
            options += ["--tls-cert-file", folder / "fullchain.pem", "--tls-key-file", folder / "privkey.pem"]
        self._process = subprocess.Popen([find("redis-server"), *options], **QUIET)
        self.pid = self._process.pid
        wait_until(lambda: accepts(self.port), "Redis to start")

    def stop(self):
        self._process.kill()
        self._process.wait()
