"""The tests run beside the development tools, so only this shows that an install without them works."""

import ast
import sys
import tomllib
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.stack import ROOT

OURS = {"xsession", "archive", "chat", "profiles"}


def installed_with(requirements):
    found, waiting = set(), list(map(Requirement, requirements))
    while waiting:
        wanted = waiting.pop()
        for extra in ("", *wanted.extras):
            if (key := (canonicalize_name(wanted.name), extra)) not in found:
                found.add(key)
                needs = map(Requirement, metadata.requires(wanted.name) or ())
                waiting += [
                    need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})
                ]
    return {name for name, _ in found}


def imported():
    for file in (file for package in OURS for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_all_that_the_product_imports_comes_with_its_dependencies():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    installed, providers = installed_with(declared), metadata.packages_distributions()
    modules = set(imported()) - OURS - sys.stdlib_module_names
    assert "django" in modules
    assert {
        name for name in modules if installed.isdisjoint(map(canonicalize_name, providers[name]))
    } == set()
