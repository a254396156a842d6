from playwright.sync_api import expect

from tests.browser.visitor import button
from tests.support.client import Client


def test_an_admin_gets_an_address_and_a_token_that_work_together(visit, stack):
    page = visit(stack, stack.client()).open("/settings/tokens/")
    address = page.get_by_role("group", name="SCIM address").locator("code").inner_text()
    button(page, "Make a SCIM token").click()
    idp = Client(stack.url, page.get_by_role("dialog").locator(".secret code").inner_text())
    button(page, "Done").click()

    assert idp.get(f"{address}/Users")["totalResults"] == 1
    assert idp.request("GET", "me/").status_code == 403
    expect(page.locator(".row", has_text="SCIM").filter(has_text=idp.token[:7])).to_be_visible()
