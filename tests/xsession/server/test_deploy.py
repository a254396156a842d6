"""The files in deploy/."""

import json
import shutil
import subprocess

import pytest
import requests

from tests.support.nginx import nginx
from tests.support.stack import ROOT, clean_environment
from tests.support.waiting import free_port, wait_until

SECRET = "the-secret-of-a-set-password-link"


def test_no_log_of_nginx_holds_a_link_when_the_server_is_down(tmp_path):
    port = free_port()
    with nginx(tmp_path, port, [free_port(), free_port()]) as certificate:
        link = f"https://127.0.0.1:{port}/password/{SECRET}/"
        for url in (link, f"https://127.0.0.1:{port}/static/a.css"):
            assert (
                requests.get(url, headers={"Referer": link}, verify=certificate, timeout=60).status_code
                == 502
            )
        wait_until(lambda: (tmp_path / "xsession.log").read_text().count("GET 502") == 2, "the access log")
    assert SECRET not in "".join(log.read_text() for log in tmp_path.glob("*.log"))


@pytest.mark.parametrize("unit", sorted(ROOT.glob("deploy/systemd/*")), ids=lambda unit: unit.name)
def test_a_unit_leaves_libpq_a_home_that_it_may_look_in(unit):
    lines = unit.read_text().splitlines()
    assert "ProtectHome=tmpfs" in lines
    assert any(line.startswith("Environment=HOME=/var/lib/xsession ") for line in lines)


@pytest.mark.parametrize(("name", "service"), [("compose.yaml", "web"), ("compose.scaled.yaml", "worker")])
def test_compose_passes_on_every_setting_of_the_env_file(tmp_path, name, service):
    if subprocess.run("docker compose version", shell=True, capture_output=True, check=False).returncode:
        pytest.skip("Docker Compose is not installed")
    names = ["XSESSION_PUBLIC_URL", "XSESSION_ENCRYPTION_KEYS", "XSESSION_SECRET_KEY", "POSTGRES_PASSWORD"]
    names += [
        "XSESSION_ARCHIVE_URL",
        "AWS_ENDPOINT_URL",
        "XSESSION_TRUSTED_PROXIES",
        "DATABASE_URL",
        "REDIS_URL",
    ]
    (tmp_path / ".env").write_text("".join(f"{name}=chosen\n" for name in names))
    shutil.copy(ROOT / "deploy" / name, tmp_path)
    command = ["docker", "compose", "-f", tmp_path / name, "config", "--format", "json"]
    configured = json.loads(subprocess.check_output(command, env=clean_environment()))
    assert configured["services"][service]["environment"].items() >= dict.fromkeys(names, "chosen").items()
    assert "host-gateway" in str(configured["services"][service]["extra_hosts"])
