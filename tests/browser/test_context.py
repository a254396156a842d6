import re

from playwright.sync_api import expect

from tests.browser.visitor import accessibility_faults, answers, button, choose, composer, say, send
from tests.support.model import ANSWER, SUMMARY, Say

RULE = "Never use Docker in this project."
FILLER = "The quick brown fox jumped over the lazy dog and then slept in the sun. " * 22


def small_chat(api, model, turns):
    """In a window of 8,192 tokens. Its first message states a rule."""
    id = api.conversation(title="Long", profile=api.profile(model, name="Small", context_window=8192)["id"])
    for number in range(turns):
        api.post(f"conversations/{id}/messages/", role="user", content=f"Part {number}?" if number else RULE)
        api.post(f"conversations/{id}/messages/", role="assistant", content=f"Answer {number}. {FILLER}")
    return id


def next_request(api, id):
    return str(api.get(f"conversations/{id}/request/"))


def open_panel(visitor, id):
    page = visitor.open(f"/c/{id}/")
    page.get_by_role("button", name="Context:").click()
    return page, page.get_by_role("complementary", name="Context")


def test_a_summary_is_rejected_then_accepted_read_corrected_and_rolled_back(visitor, api, model):
    id = small_chat(api, model, 8)
    page, panel = open_panel(visitor, id)
    before = api.get(f"conversations/{id}/context/")
    expect(panel).to_contain_text(f"{before['estimated_tokens']:,} of {before['input_limit']:,} tokens")
    expect(panel.locator(".meter b")).to_have_text(["75", "80", "95"])

    model.always("I'm sorry, I can't help with that.", purpose="summary")
    button(panel, "Compact").click()
    expect(panel).to_contain_text("The model declined to summarise.")
    model.always(SUMMARY, purpose="summary")
    button(panel, "Compact").click()
    button(page.locator(".marker"), "Read it").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("Carry on helping the user")
    expect(dialog.get_by_role("list", name="Checks")).to_contain_text("All six sections are there.")
    expect(panel.get_by_role("region", name="Meter")).to_contain_text("Summary and facts")
    assert accessibility_faults(page) == []

    button(dialog, "Correct").click()
    dialog.get_by_label("Summary text").fill("## Goal\nOnly a goal.")
    button(dialog, "Save").click()
    expect(dialog.get_by_role("alert")).to_contain_text("Missing: Constraints")
    dialog.get_by_label("Summary text").fill(SUMMARY.replace("Nothing has been settled yet", "Foxes sleep"))
    button(dialog, "Save").click()
    expect(dialog).to_be_hidden()
    assert "Foxes sleep" in next_request(api, id)

    button(panel, "Read the summary").click()
    expect(dialog).to_contain_text("Corrected by you")
    button(dialog, "Roll back").click()
    expect(dialog).to_contain_text("Roll back this summary?")
    button(dialog, "Roll back").click()
    expect(dialog).to_be_hidden()
    assert "Nothing has been settled yet" in next_request(api, id)
    button(panel, "History").click()
    expect(dialog.locator("summary .tag")).to_have_text(["Rolled back", "Rejected", "In use", "Rejected"])
    page.keyboard.press("Escape")

    model.queue(Say(calls=[("search_conversation", {"query": "Part 1"})]), "Found it.")
    say(page, "What was the first part?", "Found it.")
    page.get_by_text("Searched this chat for “Part 1”").click()
    expect(page.locator(".tool-use")).to_contain_text("Part 1?")


def test_rules_and_pins_are_seen_changed_and_traced_to_their_message(visitor, api, model):
    id = small_chat(api, model, 25)
    page, panel = open_panel(visitor, id)
    expect(page.get_by_text("Some older messages were left out")).to_be_visible()
    expect(page.locator(".marker.warning")).to_have_count(1)
    source = page.get_by_role("article").filter(has_text=RULE)
    expect(source).to_have_count(0)
    choose(panel, f"Actions for {RULE}", "Go to its message")
    expect(source).to_be_in_viewport()
    expect(source).to_contain_text(f"Rule kept: {RULE}")

    choose(panel, f"Actions for {RULE}", "Edit")
    page.get_by_role("textbox", name="Rule").fill("Use Podman.")
    button(page, "Save").click()
    button(answers(page).first, "Pin").click()
    expect(panel.get_by_role("region", name="Pinned")).to_contain_text("Answer 0.")
    expect(panel.get_by_role("region", name="Rules")).to_contain_text("Use Podman.")
    assert all(kept in next_request(api, id) for kept in ("Use Podman.", "Answer 0."))
    assert accessibility_faults(page) == []

    button(panel, "Unpin").click()
    choose(panel, "Actions for Use Podman.", "Drop")
    button(page.get_by_role("dialog"), "Drop").click()
    expect(panel.locator(".kept li")).to_have_count(0)
    assert not any(kept in next_request(api, id) for kept in ("Use Podman.", "Answer 0."))


def test_edit_and_regenerate_keep_every_version_and_a_fork_is_its_own(visitor, api, model):
    model.queue("First answer.", "Second answer.", "Other answer.")
    page = visitor.open()
    say(page, "Question?", "First answer.")
    question, texts = page.get_by_role("article", name="You"), page.locator(".message :is(.plain, .markdown)")
    button(page, "Regenerate").click()
    expect(texts).to_have_text(["Question?", "Second answer."])
    expect(answers(page)).to_contain_text("2 / 2")

    button(page, "Edit and resend").click()
    page.get_by_label("Edited message").fill("Other question?")
    button(page, "Resend").click()
    expect(texts).to_have_text(["Other question?", "Other answer."])
    button(question, "Previous version").click()
    expect(texts).to_have_text(["Question?", "Second answer."])
    button(answers(page), "Previous version").click()
    expect(texts).to_have_text(["Question?", "First answer."])

    original = page.url
    button(answers(page), "Fork from here").click()
    expect(page).not_to_have_url(original)
    say(page, "More?", ANSWER)
    assert [message["content"] for message in api.messages(original[-37:-1])] == [
        "Question?",
        "First answer.",
    ]
    assert "First answer." in model.of("turn")[-1].text


def test_a_message_that_cannot_fit_stays_in_the_composer(visitor, api, model):
    visitor.tolerate("status of 413")
    page = visitor.open(f"/c/{small_chat(api, model, 0)}/")
    send(page, FILLER * 30)
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"about [\d,]+ tokens.*room for [\d,]+"))
    expect(composer(page)).to_have_value(FILLER * 30)
    assert model.of("turn") == []
