"""Real Chromium. A test fails if any of its pages logs an error, throws, or breaks the CSP."""

from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.visitor import PATIENCE, Visitor
from tests.support import needs
from tests.support.stack import ROOT

BUNDLE = ROOT / "xsession/portal/static/portal/dist/app.js"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.one_process)


# Not for the session: Playwright keeps an event loop running, which asyncio tests and the ORM refuse.
@pytest.fixture(scope="package")
def browser():
    chromium = needs.chromium()
    assert BUNDLE.exists(), "The portal is not built: run `npm ci && npm run build`."
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """`visit(stack, person)` is a browser of its own, signed in as a `stack.client()` if one is given.

    Keywords go to Playwright's `new_context`, such as `**PHONE` or `color_scheme="dark"`.
    """
    visitors = []

    def arrive(stack, person=None, **options):
        visitors.append(Visitor(browser, stack, person, **options))
        return visitors[-1]

    yield arrive
    for visitor in visitors:
        visitor.context.close()
    assert [problem for visitor in visitors for problem in visitor.problems()] == []


@pytest.fixture
def visitor(visit, stack, api):
    """The owner behind `api`, signed in."""
    return visit(stack, api)
