"""The operator's pages, and the caps as an owner sees them."""

from playwright.sync_api import expect

from tests.browser.page_faults import NARROW, page_faults
from tests.browser.visitor import button
from tests.support.team import PASSWORD


def test_an_operator_caps_a_tenant_on_a_phone_and_its_owner_sees_that(visit, stack, api):
    page = visit(stack, **NARROW).open(stack.command("operator", "add", f"operator@{api.tenant}.example.com"))
    page.get_by_label("Password again").fill(PASSWORD)
    page.locator("[name=password]").fill(PASSWORD)
    button(page, "Save and sign in").click()
    page.get_by_role("textbox", name="Search").fill(api.email)
    button(page, "Search").click()
    expect(page.get_by_text("1 to 1 of 1")).to_be_visible()
    found = page_faults(page)

    page.get_by_role("link", name=api.tenant).click()
    page.get_by_role("link", name="Caps").click()
    page.get_by_label("Storage").fill("10 gb")
    button(page, "Save").click()
    expect(page.get_by_text("The cap is 10 GB")).to_be_visible()
    assert found + page_faults(page) == []

    usage = visit(stack, api).open("/settings/usage/")
    expect(usage.get_by_role("region", name="The team’s caps")).to_contain_text("of 10 GB")
