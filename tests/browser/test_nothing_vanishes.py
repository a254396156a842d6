"""Text that a person had is still there after a failure, a cut, a double click or a refusal."""

from playwright.sync_api import expect

from tests.browser.visitor import answers, button, choose, composer, say, send
from tests.support.model import Fail, Say

CUT = "It takes 3~5 days, or 7~10.[^1]\n\n```python title=a.py\nfirst = 1\n"
REST = (
    "second = 2\n```\n\n| type | note |\n|---|---|\n| `int | None` | last |\n\n"
    "So:\n$$\na\n=\n5% + b\n$$\n\n[^1]: Smith2020"
)


def test_answers_outlast_a_cut_a_double_click_and_a_failed_regenerate(visit, stack, api, model):
    conversation = api.conversation(title="Shipping")
    api.profile(model, name="Large", model="scripted-large")
    api.say(conversation, "Hi")
    visitor = visit(stack, api, permissions=["clipboard-read", "clipboard-write"])
    page = visitor.open(f"/c/{conversation}/")
    model.queue(Say(CUT, finish="length"), REST, Fail(401), "Better.")
    composer(page).fill("How long?")
    button(page, "Send").dblclick(delay=150)
    button(page, "Continue").click()
    expect(answers(page).last).to_contain_text("[^1]: Smith2020")
    expect(answers(page)).to_have_count(2)
    expect(answers(page).last).to_contain_text("3~5 days, or 7~10.")
    expect(answers(page).locator("pre")).to_have_text("first = 1\nsecond = 2")
    expect(answers(page).locator(".code-bar")).to_contain_text("python title=a.py")
    expect(answers(page).get_by_role("cell")).to_have_text(["int | None", "last"])
    expect(answers(page).locator(".katex-html")).to_have_text("a=5%+b")
    button(answers(page).last, "Copy message").click()
    assert page.evaluate("navigator.clipboard.readText()") == CUT + REST

    choose(answers(page).first, "Regenerate with", "Large")
    expect(page.get_by_role("alert")).to_contain_text("No new answer was written")
    page.reload()
    expect(answers(page)).to_have_count(2)
    button(page, "Retry").click()
    expect(answers(page)).to_contain_text(["Better."])
    assert model.of("turn")[-1].body["model"] == "scripted-large"

    first = api.messages(conversation)[0]["id"]
    for _ in range(9):
        api.ended(api.post(f"messages/{first}/regenerate/"))
    expect(page.locator(".versions")).to_have_text("11 / 11")
    button(page, "Compare answers").click()
    expect(page.locator("dialog section")).to_have_count(10)
    button(page, "Show more answers").click()
    expect(page.locator("dialog section")).to_have_count(11)
    page.keyboard.press("Escape")

    # The second click of a double click, however late it comes, forks nothing.
    expect(button(page, "Send")).to_be_visible()
    button(answers(page), "Fork from here").dblclick(delay=300)
    expect(page.get_by_text("This is the fork.")).to_be_visible()
    assert len(api.all("conversations/")) == 2


def test_a_refused_form_keeps_its_text_and_says_why_at_the_field(visitor, api, model):
    visitor.tolerate("status of 400")
    api.profile(model)
    page = visitor.open()
    composer(page).fill("Review this.")
    choose(page, "Add", "Save this as a prompt")
    name, text = page.locator("dialog [name=name]"), page.locator("dialog [name=text]")
    name.fill("n" * 300)
    text.fill("Review this twice.")
    name.press("Enter")
    expect(name).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_role("alert")).to_have_count(1)
    expect(name).to_have_value("n" * 300)
    expect(text).to_have_value("Review this twice.")


def test_a_refused_first_message_leaves_no_trace_and_its_file_outlasts_a_reload(visitor, api, model):
    visitor.tolerate("status of 413")
    api.profile(model)
    page = visitor.open()
    notes = {"name": "notes.txt", "mimeType": "text/plain", "buffer": b"The gate code is 4711."}
    page.locator(".composer input[type=file]").set_input_files([notes])
    send(page, "Far too long. " * 10_000)
    expect(page.get_by_role("alert")).to_contain_text("tokens")
    assert api.all("conversations/") == []
    assert [row for row in api.all("audit/") if row["action"].startswith("conversation.")] == []

    page.reload()
    expect(button(page, "Remove notes.txt")).to_be_visible()
    model.queue("Noted.")
    say(page, "Read this.", "Noted.")
    assert "4711" in str(model.of("turn")[-1].body)
    [used] = api.all("conversations/")
    refusal = api.request("DELETE", f"conversations/{used['id']}/?unused=true")
    assert (refusal.status_code, refusal.json()["code"]) == (409, "conversation_used")
