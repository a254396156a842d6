"""A newcomer's whole path, on a server of its own that is killed on the way."""

import re

from playwright.sync_api import expect

from tests.browser.visitor import answers, button, choose, say, send
from tests.support.model import TITLE, Say
from tests.support.waiting import wait_until

EMAIL, PASSWORD, KEY = "owner@example.com", "correct horse battery", "sk-kept-secret-123456"


def test_from_the_setup_link_to_an_answer_that_outlives_the_tab_and_the_server(visit, new_stack, model):
    stack = new_stack().start()
    visitor = visit(stack)
    page = visitor.open(stack.setup_link())
    page.get_by_label("Team name").fill("Platform")
    page.get_by_label("Email").fill(EMAIL)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    button(page, "Create the team").click()

    page.get_by_label("Base URL").fill(f" {model.url}/chat/completions ")
    page.get_by_label("API key").fill(KEY)
    button(page, "Test connection").click()
    page.get_by_label("scripted", exact=True).check()
    page.get_by_label("scripted-large").check()
    button(page, "Add 2 models").click()

    held = Say("one two three four", pause_after=2)
    model.queue(held)
    send(page, "Count to four.")
    expect(answers(page)).to_contain_text("one two")
    address = page.url
    page.close()
    page = visitor.open(address)
    expect(answers(page)).to_contain_text("one two")
    held.release()
    expect(answers(page).locator(".markdown")).to_have_text("one two three four")
    expect(page.get_by_role("heading", level=1)).to_have_text(TITLE)
    assert model.of("turn")[0].headers["Authorization"] == f"Bearer {KEY}"

    model.queue(Say("five six seven", pause_after=2), "seven eight")
    send(page, "Go on.")
    expect(answers(page).last).to_contain_text("five six")
    checkpointed = "result = Message.objects.filter(content__startswith='five six').exists()"
    wait_until(lambda: stack.python(checkpointed), "the checkpoint")
    visitor.tolerate("ERR_CONNECTION", "ERR_EMPTY_RESPONSE", "WebSocket connection")
    stack.kill()
    expect(page.get_by_text("Reconnecting…")).to_be_visible()
    stack.start()
    expect(page.get_by_text("The server stopped while")).to_be_visible()
    button(page, "Continue").click()
    expect(answers(page).locator(".markdown")).to_have_text(["one two three four", "five six seven eight"])
    assert "five six" in model.of("turn")[-1].text
    say(page, "Thanks.", "Hello from the scripted model.")
    assert KEY not in page.content() + str(visitor.context.storage_state())

    choose(page, "Account", "Sign out")
    page.get_by_label("Email").fill(f" {EMAIL.upper()}")
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Sign in").click()
    expect(page.get_by_role("link", name=TITLE)).to_have_attribute("href", re.compile(address[-37:]))
