"""How smooth the portal stays, in Chromium: `python -m bench.portal`.

It opens a conversation of 10,000 messages, scrolls back 120,000 pixels, and then types while an answer of
20,000 words of Markdown arrives at about 500 a second.
"""

import contextlib
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from bench.speed.measures import p95
from bench.speed.ours import HISTORY
from tests.browser.visitor import Visitor, answers, button, composer, send
from tests.support.model import Say, ScriptedModel
from tests.support.needs import chromium
from tests.support.stack import Stack

SECTION = """## Part {n}

The **first** thing to know is that `part_{n}` holds a [link](https://example.com) and more words than needed.

- one point to make about it
- and one more point

```python
def part_{n}(rows):
    return [row for row in rows if row.size > {n}]
```

| name | size |
|---|---|
| part | {n} |

"""
FRAMES = """() => {
  const gaps = (window.gaps = []);
  let last = performance.now();
  requestAnimationFrame(function tick(now) {
    gaps.push(now - last), (last = now);
    if (window.gaps === gaps) requestAnimationFrame(tick);
  });
}"""


@contextlib.contextmanager
def frames(page, name):
    page.evaluate(FRAMES)
    yield
    gaps = page.evaluate("gaps")
    print(f"{name}: between frames, p95 {p95(gaps):.0f} ms and longest {max(gaps):.0f} ms", flush=True)


def run(stack, model, browser):
    api = stack.client()
    api.profile(model, context_window=200_000)
    conversation = api.conversation(title="Long")
    stack.python(HISTORY.format(conversation=conversation, messages=10_000))
    visitor = Visitor(browser, stack, api)
    page, began = visitor.open("about:blank"), time.monotonic()
    page.goto(f"/c/{conversation}/")
    answers(page).last.wait_for()
    print(f"opening 10,000 messages with an empty cache: {time.monotonic() - began:.2f} s")

    with frames(page, "scrolling back"):
        page.mouse.move(800, 400)
        for _ in range(200):
            page.mouse.wheel(0, -600)
            page.wait_for_timeout(30)

    page.reload()
    sections = 20_000 // len(SECTION.split()) + 1
    model.queue(Say("".join(SECTION.format(n=n) for n in range(sections)), pace=0.001))
    send(page, "Write at length.")
    button(page, "Stop").wait_for()
    composer(page).focus()
    with frames(page, "a long answer"):
        for _ in range(600):
            if not page.evaluate("""!!document.querySelector("button[aria-label='Stop']")"""):
                break
            page.keyboard.type("x")
            page.wait_for_timeout(200)
    assert f"Part {sections - 1}" in answers(page).last.inner_text()


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Stack(Path(folder))) as stack,
        ScriptedModel() as model,
        sync_playwright() as playwright,
    ):
        run(stack.start(), model, playwright.chromium.launch(executable_path=chromium()))
