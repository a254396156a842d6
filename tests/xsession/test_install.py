"""Installed outside the checkout, the product is whole."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
import requests

from tests.support.client import Client
from tests.support.stack import ROOT, Stack
from tests.support.team import PASSWORD

pytestmark = [
    pytest.mark.skipif(not os.environ.get("CI"), reason="downloads build tools; set CI=1 to run it"),
    pytest.mark.timeout(600),
]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.slow
def test_an_installed_copy_serves_its_pages_and_a_turn(source, tmp_path, model):
    environment, target = tmp_path / "venv", f"git+file://{ROOT}"
    venv.create(environment)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin/python", "install", "--no-deps"]
    if source == "wheel":
        # By way of the source distribution, so that one is shown to be whole too.
        run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
        [target] = tmp_path.glob("*.whl")
    run(*pip, target)
    # The libraries are borrowed. A folder named in a .pth file lends no editable install of its own.
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    stack = Stack(tmp_path, program=[shutil.which("xsession", path=environment / "bin")])
    try:
        stack.start()
        browser, link = requests.Session(), stack.setup_link()
        browser.get(link, timeout=60)
        form = {"tenant": "Acme", "email": "owner@example.com", "password": PASSWORD, "again": PASSWORD}
        home = browser.post(link, form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}, timeout=60)
        pages = [home, *(browser.get(stack.url + path, timeout=60) for path in ("/admin/", "/api/v1/docs/"))]

        assert home.url == stack.url + "/"
        for page in pages:
            assets = re.findall(r'"(/static/[^"]+)"', page.text)
            assert any(".js" in asset for asset in assets), page.url
            assert {browser.get(stack.url + asset, timeout=60).status_code for asset in assets} == {200}
        api = Client(stack.url, stack.run("token", "owner@example.com", "--tenant", "acme").stdout.strip())
        api.profile(model)
        assert api.say(api.conversation(), "Hello")["status"] == "completed"
    finally:
        stack.close()
