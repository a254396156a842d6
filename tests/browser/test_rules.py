from playwright.sync_api import expect

from tests.browser.visitor import accessibility_faults, button, say

RULE = "Always give prices in euros."


def test_a_new_rule_shows_under_its_message_and_is_widened_or_dropped_in_a_click(visitor, api, model):
    project = api.post("projects/", name="Shop")
    id = api.conversation(
        title="Prices", profile=api.profile(model, name="Rules")["id"], project=project["id"]
    )
    page = visitor.open(f"/c/{id}/")
    model.queue("Noted.")
    say(page, f"Hello! {RULE}", "Noted.")
    found = page.get_by_role("list", name="Rules kept from this message")
    expect(found).to_contain_text(RULE)
    assert accessibility_faults(page) == []

    button(found, "Keep for the project").click()
    expect(page.get_by_text("It now holds in every chat of this project.")).to_be_visible()
    assert api.get(f"projects/{project['id']}/")["rules"] == [RULE]
    button(found, "Keep for all chats").click()
    expect(found).to_contain_text("Holds in all your chats")
    button(found, "Drop").click()
    expect(found).to_have_count(0)
    assert api.get(f"conversations/{id}/context/")["constraints"] == []

    page = visitor.open("/settings/rules/")
    button(page, f"Remove {RULE}").click()
    button(page.get_by_role("dialog"), "Remove").click()
    expect(page.get_by_text("No rules yet")).to_be_visible()
    assert api.get("personal-rules/")["results"] == []


def test_the_finder_is_turned_off_for_a_chat(visitor, api, model):
    id = api.conversation(title="Prices", profile=api.profile(model, name="Rules")["id"])
    api.post(f"conversations/{id}/messages/", role="user", content="Hello")
    page = visitor.open(f"/c/{id}/")
    page.get_by_role("button", name="Context:").click()
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.get_by_label("Find rules in my messages").click()
    api.post(f"conversations/{id}/messages/", role="user", content=RULE)
    assert api.get(f"conversations/{id}/context/")["constraints"] == []
