from playwright.sync_api import expect

from tests.browser.visitor import answers, button


def test_an_answer_is_rated_once_and_its_text_reaches_admins_only_when_sent(visitor, api, model):
    model.queue("On <b>Mars</b>.")
    chat = api.conversation(title="Quokkas")
    api.say(chat, "Where do they live?")
    visitor.tolerate("status of 400")
    page = visitor.open(f"/c/{chat}/")
    bad = button(answers(page), "Bad answer")
    bad.dblclick(delay=200)
    expect(bad).to_have_attribute("aria-pressed", "true")

    button(page, "Add a comment").click()
    comment = page.get_by_label("What was wrong?")
    comment.fill("x" * 5001)
    button(page, "Save").click()
    expect(comment).to_have_accessible_description("It has 5,001 characters, and may have 5,000.")
    expect(comment).to_be_focused()
    expect(comment).to_have_value("x" * 5001)
    comment.fill("They live in Australia.")
    button(page, "Save").click()
    expect(button(page, "Edit your comment")).to_be_visible()
    assert api.all("ratings/sent/") == []

    page.reload()
    button(page, "Edit your comment").click()
    expect(comment).to_have_value("They live in Australia.")
    page.get_by_label("Send my comment, the question and this answer").check()
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)

    page.get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Usage").click()
    expect(page.get_by_role("region", name="Ratings by model")).to_contain_text("0 up, 1 down")
    page.get_by_text("Question and answer").click()
    expect(page.get_by_role("list", name="Sent ratings")).to_contain_text("live?On <b>Mars</b>.")
