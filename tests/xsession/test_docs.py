import re
import shlex
import subprocess

import pytest

from tests.support.model import ANSWER
from tests.support.needs import need
from tests.support.stack import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def example(page, language):
    """The page's first block of code in that language."""
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def test_every_setting_and_command_is_in_the_reference():
    source = "".join(file.read_text() for file in ROOT.glob("xsession/*.py"))
    variables = set(re.findall(r'(?:text|flag|number|get)\(\s*"([A-Z_]+_[A-Z]+)"', source))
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
