from playwright.sync_api import expect

from tests.browser.visitor import accessibility_faults, button, composer, say, send
from tests.support.model import Say


def test_a_quota_is_set_warned_of_reached_and_reported(visitor, api, model):
    [profile] = api.all("profiles/")
    api.patch(f"profiles/{profile['id']}/", name="<b>Large</b>", input_price="1000")
    visitor.tolerate("status of 400", "status of 429")
    page = visitor.open("/settings/usage/")
    expect(page.get_by_text("No model was called")).to_be_visible()
    row = page.get_by_role("listitem").filter(has_text="Each member")
    button(row, "Edit").click()
    page.get_by_label("Tokens a month").fill("1k")
    page.get_by_label("Cost a month").fill("1,250")
    button(page, "Save").click()
    expect(page.get_by_text("could mean two things")).to_be_visible()
    page.get_by_label("Cost a month").fill("$20")
    button(page, "Save").click()
    expect(row).to_contain_text("1,000 tokens · 20.00 USD")

    model.queue(Say("First.", usage=(800, 50)), Say("Second.", usage=(140, 10)))
    page.goto(f"/c/{api.conversation(title='Spending')}/")
    say(page, "One", "First.")
    expect(page.get_by_text("is 85% used")).to_be_visible()
    say(page, "Two", "Second.")
    expect(page.get_by_text("is used up")).to_be_visible()
    with page.expect_response(lambda response: response.status == 429):
        send(page, "Three")
    expect(page.get_by_text("is used up")).to_have_count(1)
    expect(composer(page)).to_have_value("Three")

    page.goto("/settings/usage/")
    expect(page.get_by_role("region", name="By model", exact=True)).to_contain_text(
        "<b>Large</b>1,0000.94 USD"
    )
    expect(page.get_by_role("region", name="Your quotas")).to_contain_text("1,000 of 1,000")
    assert accessibility_faults(page) == []
    with page.expect_download() as download:
        button(page, "Download CSV").click()
    assert '"turn",2,940,60,0,0,0.94,"USD"' in download.value.path().read_text()
