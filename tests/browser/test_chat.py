from playwright.sync_api import expect

from tests.browser.visitor import PHONE, accessibility_faults, answers, button, choose, composer, say, send
from tests.support.model import ANSWER, TITLE, Fail, Say


def test_stop_keeps_the_text_and_a_failure_can_be_retried(visitor, model):
    model.queue(Say("Counting: ", forever=True, reasoning="Best to count."), Fail(401, "Bad key."), "Done.")
    page = visitor.open()
    send(page, "Count.")
    expect(answers(page)).to_contain_text("tick2")
    button(page, "Stop").click()
    expect(page.get_by_text("You stopped this answer.")).to_be_visible()
    expect(answers(page)).to_contain_text("Counting: tick1 tick2")
    expect(page.get_by_text("Best to count.")).to_be_hidden()
    page.get_by_text("Reasoning").click()
    expect(page.get_by_text("Best to count.")).to_be_visible()

    button(page, "Continue").click()
    expect(page.get_by_role("alert")).to_contain_text("key")
    button(page, "Retry").click()
    expect(answers(page).last).to_contain_text("Done.")


def test_the_model_and_the_system_prompt_change_between_turns(visitor, api, model):
    api.profile(model, name="Large", model="scripted-large")
    page = visitor.open()
    choose(page, "Model:", "Scripted")
    button(page, "System prompt").click()
    page.get_by_label("Instructions for the model").fill("Answer like a sailor.")
    button(page, "Save").click()
    say(page, "Hello.", ANSWER)
    choose(page, "Model:", "Large")
    expect(button(page, "Model: Large")).to_be_visible()
    model.queue("Aye.")
    say(page, "Again.", "Aye.")

    expect(page.locator(".message .model")).to_have_text(["scripted", "scripted-large"])
    assert [request.body["model"] for request in model.of("turn")] == ["scripted", "scripted-large"]
    assert "Answer like a sailor." in model.of("turn")[1].messages[0]["content"]


def test_a_chat_is_renamed_and_deleted_and_its_other_tab_follows(visitor, api):
    id = api.conversation(title="Plans")
    page, other = visitor.open(f"/c/{id}/"), visitor.open(f"/c/{id}/")
    choose(page, "Chat actions", "Rename")
    page.get_by_label("Title").fill("<b>Q3</b> plans")
    page.keyboard.press("Enter")
    for tab in (page, other):
        expect(tab.get_by_role("heading", level=1)).to_have_text("<b>Q3</b> plans")
        expect(tab.get_by_role("link", name="<b>Q3</b> plans")).to_be_visible()

    visitor.tolerate("status of 404")
    choose(page, "Chat actions", "Delete")
    button(page, "Delete").click()
    expect(page.get_by_text("Your chats will be listed here.")).to_be_visible()
    expect(other.get_by_text("This chat is not here")).to_be_visible()
    assert api.all("conversations/") == []


def test_the_keyboard_alone_is_enough(visitor, model):
    model.queue(Say("Wait ", forever=True))
    page = visitor.open()
    expect(composer(page)).to_be_focused()
    page.keyboard.type("First line")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("second line")
    page.keyboard.press("Enter")
    expect(answers(page)).to_contain_text("tick1")
    assert model.of("turn")[0].messages[-1]["content"] == "First line\nsecond line"
    page.keyboard.press("Escape")
    expect(button(page, "Continue")).to_be_visible()

    page.keyboard.type("A draft")
    page.reload()
    expect(composer(page)).to_have_value("A draft")
    button(page, "Chat actions").press("Enter")
    expect(page.get_by_role("menuitem", name="Rename")).to_be_focused()
    page.keyboard.press("End")
    expect(page.get_by_role("menuitem", name="Delete")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(page, "Chat actions")).to_be_focused()
    page.keyboard.press("Control+Shift+O")
    expect(page.get_by_text("What are we working on")).to_be_visible()
    expect(composer(page)).to_be_focused()


def test_a_phone_has_a_top_bar_and_a_drawer_and_either_theme(visit, stack, api, model):
    model.queue(f"```python\nprint({'long ' * 40!r})\n```\n\n{'x' * 200}\n\nEnd.")
    page = visit(stack, api, color_scheme="dark", **PHONE).open()
    say(page, "Hello.", "End.")
    expect(page.get_by_role("heading", level=1)).to_have_text(TITLE)
    assert page.locator(".transcript").evaluate("box => box.scrollWidth <= innerWidth")
    expect(page.locator("body")).to_have_css("background-color", "rgb(23, 26, 25)")
    assert accessibility_faults(page) == []

    expect(page.get_by_role("link", name=TITLE)).to_be_hidden()
    button(page, "Show sidebar").tap()
    choose(page, "Account", "Light")
    page.get_by_role("link", name=TITLE).tap()
    expect(page.get_by_role("link", name=TITLE)).to_be_hidden()
    page.reload()
    expect(answers(page)).to_be_visible()
    expect(page.locator("body")).to_have_css("background-color", "rgb(252, 251, 248)")
    assert accessibility_faults(page) == []
