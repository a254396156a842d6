import re
import subprocess
from importlib import metadata

from tests.support.stack import ROOT, XSESSION


def printed(*arguments):
    return subprocess.run([*XSESSION, *arguments], capture_output=True, text=True, check=True).stdout


def test_it_names_its_release():
    assert printed("--version") == f"xsession {metadata.version('xsession')}\n"


def test_the_help_lists_every_command():
    files = (ROOT / "xsession/management/commands").glob("[a-z]*.py")
    listed = re.findall(r"(?m)^  ([a-z-]+)", printed("--help"))
    assert set(listed) == {file.stem.replace("_", "-") for file in files} | {"verify-bundle"}
