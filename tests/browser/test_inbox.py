from playwright.sync_api import expect

from tests.browser.visitor import accessibility_faults, button, choose
from tests.support.receivers import Receiver


def test_a_share_appears_in_an_open_inbox_and_leads_to_its_chat(stack, api, visitor):
    page, teammate = visitor.open("/inbox/"), stack.client("member", tenant=api.tenant)
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    chat = teammate.conversation(title="<b>Plans</b>")

    teammate.post(f"conversations/{chat}/shares/", member=api.get("me/")["id"])

    expect(page.locator(".unread-count")).to_have_text("1")
    row = page.get_by_role("list", name="Notifications").get_by_role("link")
    expect(row).to_contain_text("shared the conversation “<b>Plans</b>” with you")
    assert accessibility_faults(page) == []
    row.click()
    page.wait_for_url(f"**/c/{chat}/")
    expect(page.locator(".unread-count")).to_have_count(0)


def test_an_admin_adds_a_webhook_and_sees_a_delivery(visitor):
    page = visitor.open("/settings/webhooks/")
    with Receiver() as receiver:
        button(page, "New webhook").click()
        page.get_by_label("Address").fill(receiver.url)
        page.get_by_label("Name", exact=True).fill("Help desk")
        button(page, "Add the webhook").click()
        expect(page.get_by_role("dialog", name="The webhook’s secret")).to_be_visible()
        page.keyboard.press("Escape")

        button(page, "Deliveries").click()
        button(page, "Send a ping").click()

        expect(page.locator(".delivery summary")).to_contain_text("ping Delivered")
        assert accessibility_faults(page) == []
    page.keyboard.press("Escape")
    choose(page, "Manage Help desk", "Switch off")
    expect(page.get_by_text("Off", exact=True)).to_be_visible()


def test_an_admin_edits_a_service(api, visitor):
    service = api.post("services/", name="Support")
    page = visitor.open("/settings/apps/")

    choose(page, "Manage Support", "Edit")
    page.get_by_label("Turns at once").fill("12")
    button(page, "Save").click()

    expect(page.get_by_text("12 turns at once")).to_be_visible()
    assert api.get(f"services/{service['id']}/") | {"client_secret": service["client_secret"]} == service | {
        "turns_at_once": 12
    }
