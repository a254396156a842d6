"""Servers that other people wrote, each on loopback."""

import contextlib
import os
import subprocess
from pathlib import Path

from tests.support.needs import need
from tests.support.waiting import accepts, free_port, wait_until

PIN = "a-long-enough-pin-7431"


@contextlib.contextmanager
def serving(port, command, **options):
    process = subprocess.Popen(command, **options)
    try:
        wait_until(lambda: process.poll() is not None or accepts(port), f"{command[0]} to start", timeout=120)
        assert process.poll() is None
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def basic_app():
    port = free_port()
    return serving(port, [need("node"), Path(__file__).with_name("basic_app.js"), str(port)])


def local_shell(folder, auth):
    port = free_port()
    chosen = {
        "HOST": "127.0.0.1",
        "PORT": port,
        "REMOTE_ENABLED": "false",
        "WORKSPACE_ROOT": folder,
        "STATE_DIR": folder / ".state",
        "AUDIT_LOG_PATH": folder / ".state/audit.jsonl",
        "AUTH_MODE": auth,
        "AUTH_BYPASS_LOCALHOST": "false",
        "OAUTH_ADMIN_PIN": PIN,
        "PUBLIC_BASE_URL": f"http://127.0.0.1:{port}",
    }
    environment = os.environ | {f"LOCAL_SHELL_MCP_{name}": str(value) for name, value in chosen.items()}
    return serving(port, [need("local-shell-mcp"), "--mode", "mcp"], env=environment, cwd=folder)


def seaweedfs(folder, credentials):
    """Its S3 gateway. Each of its four parts has an HTTP port and a gRPC port."""
    ports = {part: free_port() for part in ("master", "volume", "filer", "s3")}
    command = [need("weed"), "server", "-s3", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += ["-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0", "-master.telemetry=false"]
    command += ["-master.volumeSizeLimitMB=16", "-volume.max=50"]
    for part, port in ports.items():
        command += [f"-{part}.port={port}", f"-{part}.port.grpc={free_port()}"]
    return serving(ports["s3"], command, env=os.environ | credentials, cwd=folder, stderr=subprocess.DEVNULL)
