from playwright.sync_api import expect

from tests.browser.visitor import accessibility_faults, button, choose, say
from tests.support.model import ANSWER


def test_a_protocol_is_suggested_by_the_address_and_an_effort_is_chosen_for_a_chat(visitor, api, model):
    page = visitor.open("/settings/models/")
    button(page, "Add models").click()
    page.get_by_label("Base URL").fill(f"{model.url}/messages")
    button(page, "Test connection").click()
    expect(page.get_by_label("Protocol")).to_have_value("anthropic")
    page.get_by_label("scripted-large").check()
    button(page, "Add model").click()
    choose(page, "Actions for scripted-large", "Edit")
    page.get_by_label("The provider may search the web").check()
    page.get_by_label("Summaries and titles").select_option(label="Scripted")
    assert accessibility_faults(page) == []
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    added, first = sorted(api.all("profiles/"), key=lambda profile: profile["protocol"])
    assert (added["web_search"], added["summary_profile"]) == (True, first["id"])

    page = visitor.open("/")
    choose(page, "Model: Scripted", "scripted-large")
    choose(page, "Reasoning effort: Default", "High")
    say(page, "Hello.", ANSWER)
    assert model.of("turn")[0].body["output_config"] == {"effort": "high"}
    expect(button(page, "Reasoning effort: High")).to_be_visible()


def test_an_embedding_model_is_listed_in_settings_and_not_offered_for_a_chat(visitor, api, model):
    api.profile(model, name="Vectors", kind="embedding")
    page = visitor.open("/settings/models/")
    choose(page, "Actions for Vectors", "Edit")
    button(page, "Test connection").click()
    expect(page.get_by_text("The model answered.")).to_be_visible()
    assert len(model.of("embedding")) == 1

    page = visitor.open("/")
    button(page, "Model: Scripted").click()
    expect(page.get_by_role("menuitemradio")).to_have_count(1)
