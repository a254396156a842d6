from playwright.sync_api import expect

from tests.browser.visitor import accessibility_faults, answers, button, say
from tests.support.model import ANSWER

LONG_CHAT = """
from django.db import transaction
from chat.conversations import ledger
with transaction.atomic():
    conversation = Conversation.objects.get(pk={id!r})
    for number in range(1, 121):
        content = "🦊 The <b>Zanzibar</b> plan" if number == 45 else f"Message {{number}}."
        role = "user" if number % 2 else "assistant"
        ledger.append(conversation, ledger.new_message(conversation, role=role, content=content))
"""


def search(page, words):
    page.keyboard.press("Control+K")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    page.get_by_role("searchbox").fill(words)
    return page.get_by_role("list", name="Results")


def scroll(page, top):
    page.locator(".transcript").evaluate(f"box => box.scrollTo(0, {top})")


def test_a_long_chat_opens_at_its_end_and_a_search_jumps_far_back(visitor, stack, api):
    id = api.conversation(title="Long")
    stack.python(LONG_CHAT.format(id=id))
    page = visitor.open(f"/c/{id}/")
    messages = page.locator("article")
    expect(page.get_by_text("Message 120.")).to_be_in_viewport()
    expect(messages).to_have_count(40)
    scroll(page, 0)
    expect(messages).to_have_count(80)
    expect(page.get_by_text("Message 81.")).to_be_in_viewport()

    results = search(page, "zanzibar")
    expect(results.locator("mark")).to_have_text("Zanzibar")
    assert accessibility_faults(page) == []
    results.get_by_role("link").click()
    expect(messages.filter(has_text="<b>Zanzibar</b>")).to_be_in_viewport()
    expect(messages).to_have_count(40)
    for count in (80, 95):
        scroll(page, "box.scrollHeight")
        expect(messages).to_have_count(count)
    say(page, "And now?", ANSWER)
    expect(answers(page).last).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("zanzibar")


def test_a_hit_in_another_version_switches_to_it(visitor, api, model):
    id = api.conversation(title="Birds")
    model.queue("A kestrel.", "A heron.")
    api.say(id, "Name a bird.")
    api.ended(api.post(f"messages/{api.messages(id)[-1]['id']}/regenerate/"))
    page = visitor.open()
    expect(button(page, "Send")).to_be_visible()
    search(page, "kestrel").get_by_role("link", name="Another version").click()
    expect(answers(page)).to_contain_text("A kestrel.")
    expect(answers(page)).to_contain_text("1 / 2")
