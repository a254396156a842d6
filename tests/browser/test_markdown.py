from playwright.sync_api import expect

from tests.browser.visitor import answers, button, say, send
from tests.support.model import Say

RICH = """## Plan

| step | owner |
|---|---|
| migrate | ops |

```python
def answer():
    return 42
```

- one
- two

Done."""


def test_markdown_is_drawn_while_it_streams_and_code_can_be_copied(visit, stack, api, model):
    held = Say(RICH, pause_after=18)
    model.queue(held)
    page = visit(stack, api, permissions=["clipboard-read", "clipboard-write"]).open()
    send(page, "Plan it.")
    expect(answers(page).get_by_role("cell")).to_have_text(["migrate", "ops"])
    expect(answers(page).locator(".hljs-keyword").first).to_have_text("def")
    held.release()
    expect(answers(page).get_by_role("listitem")).to_have_text(["one", "two"])
    button(page, "Copy code").click()
    assert page.evaluate("navigator.clipboard.readText()") == "def answer():\n    return 42"
    button(answers(page), "Copy message").click()
    assert page.evaluate("navigator.clipboard.readText()") == RICH


def test_html_stays_text_and_no_image_is_fetched(visitor, stack, model):
    image = f"{stack.url}/never-fetched.png"
    markup = [
        "<script>window.ran = true</script>",
        f'<img src="{image}" onerror="window.ran = true">',
        "<style>body { display: none }</style>",
        f'<iframe src="{image}"></iframe>',
    ]
    links = f"[run](javascript:window.ran=true) [page](data:text/html,hi) ![chart]({image})"
    model.queue("\n\n".join([*markup, links, '```"><b>\ncode\n```', "End."]))
    fetched = []
    visitor.context.on("request", lambda request: fetched.append(request.url))
    page = visitor.open()
    say(page, markup[1], "End.")

    for text in markup:
        expect(answers(page)).to_contain_text(text)
    expect(page.get_by_role("article", name="You")).to_contain_text(markup[1])
    expect(page.locator(".message :is(script, img, style, iframe, b)")).to_have_count(0)
    expect(answers(page).get_by_role("link")).to_have_attribute("href", image)
    assert page.evaluate("window.ran") is None
    assert image not in fetched
    assert all(url.startswith((stack.url, "data:")) for url in fetched)
