"""One person's browser, and what a person does on most pages."""

import re

from playwright.sync_api import expect

from tests.support.stack import ROOT

PATIENCE = 30_000
PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
AXE = ROOT / "node_modules/axe-core/axe.min.js"
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
# Only the faults leave the page: axe's whole report is costly to build and to send.
RUN_AXE = """async (runOnly) => {
  const options = { runOnly, resultTypes: ["violations"], selectors: false, preload: false };
  const { violations } = await axe.run(options);
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => [id, html]));
}"""

REPORT_CSP = """addEventListener("securitypolicyviolation", (event) =>
  console.error(`CSP: ${event.violatedDirective} ${event.blockedURI}`))"""

# Saves the cost of hashing a password twice; test_first_run.py signs in through the form.
NEW_SESSION = """
from django.test import Client
client = Client()
client.force_login(User.objects.get(email={email!r}))
result = {{name: cookie.value for name, cookie in client.cookies.items()}}
"""


class Visitor:
    def __init__(self, browser, stack, person=None, **options):
        defaults = {"viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"}
        self.context = browser.new_context(base_url=stack.url, **defaults | options)
        self.context.set_default_timeout(PATIENCE)
        self.context.add_init_script(REPORT_CSP)
        self.context.on("console", lambda line: line.type == "error" and self._errors.append(line.text))
        self.context.on("weberror", lambda thrown: self._errors.append(str(thrown.error)))
        self._errors, self._tolerated = [], []
        if person:
            cookies = stack.python(NEW_SESSION.format(email=person.email))
            self.context.add_cookies([{"name": n, "value": v, "url": stack.url} for n, v in cookies.items()])

    def open(self, address="/"):
        """A new tab."""
        page = self.context.new_page()
        page.goto(address)
        return page

    def tolerate(self, *patterns):
        """Chromium logs each refused request as an error: `tolerate("status of 404")` expects one."""
        self._tolerated += patterns

    def problems(self):
        return [error for error in self._errors if not any(re.search(p, error) for p in self._tolerated)]


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def choose(within, menu, item):
    """Opens a menu by the start of its name, and picks an item."""
    within.get_by_role("button", name=re.compile(f"^{re.escape(menu)}")).click()
    within.locator(".menu:popover-open").get_by_text(item, exact=True).click()


def composer(page):
    return page.get_by_role("textbox", name="Message", exact=True)


def send(page, text):
    composer(page).fill(text)
    button(page, "Send").click()


def answers(page):
    return page.get_by_role("article", name="Answer")


def say(page, text, answer):
    """Sends a message, and waits for the whole answer."""
    send(page, text)
    expect(answers(page).last).to_contain_text(answer)
    expect(button(page, "Send")).to_be_visible()


def accessibility_faults(page, only=WCAG):
    """What axe finds, as (rule, element). `only` names its rules, or their tags."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"{AXE.read_text()}\n;0")
    return page.evaluate(RUN_AXE, only)
