"""By keyboard alone, the focus is never lost, and one Esc drops no text."""

from playwright.sync_api import expect

from tests.browser.visitor import button


def test_the_focus_follows_a_link_a_new_dialog_and_a_deletion(visitor, api):
    for number in range(6):
        api.post("projects/", name=f"Project {number}")
    page = visitor.open("/archives/")
    expect(page.get_by_role("link", name="Project ")).to_have_count(5)
    button(page, "Skip the list").press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Settings")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("main")).to_be_focused()

    page.get_by_role("link", name="API tokens").press("Enter")
    button(page, "New token").press("Enter")
    page.keyboard.type("Laptop")
    page.keyboard.press("Enter")
    expect(button(page, "Copy")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(page, "New token")).to_be_focused()

    button(page.get_by_role("listitem").filter(has_text="Laptop"), "Revoke").press("Space")
    button(page.get_by_role("dialog"), "Revoke").press("Enter")
    expect(page.get_by_text("Laptop")).to_have_count(0)
    expect(page.get_by_role("main")).to_be_focused()


def test_one_escape_drops_no_written_text(visitor, api, model):
    chat = api.conversation()
    api.say(chat, "Hello")
    page = visitor.open(f"/c/{chat}/")
    button(page, "Edit and resend").press("Enter")
    expect(page.get_by_label("Edited message")).to_be_focused()
    page.keyboard.type(" again")
    page.keyboard.press("Escape")
    expect(page.get_by_label("Edited message")).to_have_value("Hello again")

    button(page, "System prompt").press("Enter")
    prompt = page.get_by_label("Instructions for the model")
    expect(prompt).to_be_focused()
    page.keyboard.type("Be brief.")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_contain_text("What you wrote is not saved.")
    expect(prompt).to_have_value("Be brief.")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(button(page, "System prompt")).to_be_focused()
