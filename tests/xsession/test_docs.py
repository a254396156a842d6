import http.server
import json
import os
import re
import shlex
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from tests.support.model import ANSWER
from tests.support.needs import need
from tests.support.other_servers import serving
from tests.support.stack import ROOT
from tests.support.tooling import Tooled
from tests.support.waiting import free_port

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def example(page, language):
    """The page's first block of code in that language."""
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def test_every_setting_and_command_is_in_the_reference():
    source = "".join(file.read_text() for file in ROOT.glob("xsession/*.py"))
    variables = set(re.findall(r'(?:text|flag|number|choice|environ.get)\(\s*"([A-Z_]+_[A-Z]+)"', source))
    commands = {file.stem.replace("_", "-") for file in ROOT.glob("*/management/commands/[a-z]*.py")}
    listed = set(re.findall(r"^\| `([\w-]+)", (ROOT / "docs/settings.md").read_text(), re.MULTILINE))
    assert {"XSESSION_DATA_DIR", "serve"} <= variables | commands
    assert (variables | commands) - listed == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_links_only_to_what_exists(page):
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert heading in {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}


@pytest.mark.one_process
def test_the_first_turn_runs_as_written(stack, model):
    need("jq"), need("curl")
    stack.command("adduser", "you@example.com", "--tenant", "acme")
    script = f'xsession() {{ {shlex.join(stack.program)} "$@"; }}\n{example("api.md", "sh")}'
    environment = stack.env | {"XSESSION": stack.url, "MODEL_URL": model.url, "NO_PROXY": "127.0.0.1"}
    printed = subprocess.check_output(["bash", "-e", "-c", script], env=environment, text=True, timeout=90)
    assert printed.strip() == ANSWER


class SearXNG(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        hit = {"title": "Tides", "url": "https://example.com/tides", "content": self.path}
        self.wfile.write(json.dumps({"results": [hit]}).encode())


@pytest.mark.one_process
def test_web_search_works_as_written_and_needs_no_approval(api, model):
    port = free_port()
    with http.server.HTTPServer(("127.0.0.1", 0), SearXNG) as engine:
        threading.Thread(target=engine.handle_request, daemon=True).start()
        given = os.environ | {"SEARXNG_URL": f"http://127.0.0.1:{engine.server_port}", "PORT": str(port)}
        with serving(port, [sys.executable, "-c", example("tools.md", "python")], env=given) as url:
            chat = Tooled(api, model, SimpleNamespace(url=f"{url}/mcp"), approval="writes")
            results = chat.run(("web_search", {"query": "high tide"}))
    assert results == ["Tides\nhttps://example.com/tides\n/search?q=high+tide&format=json"]
