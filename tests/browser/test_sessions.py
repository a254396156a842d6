from playwright.sync_api import expect

from tests.browser.visitor import PHONE, accessibility_faults, choose


def test_a_session_is_shared_to_read_and_then_to_write(visitor, visit, stack, api):
    teammate = stack.client("member", tenant=api.tenant)
    api.post("sessions/", id="launch", label="Launch", objective="Ship it")
    page = visitor.open("/sessions/launch/")
    choose(page, "Session actions", "Share")
    with page.expect_response("**/shares/?*"):
        page.get_by_label(teammate.email).check()

    theirs = visit(stack, teammate, **PHONE).open("/sessions/")
    expect(theirs.get_by_role("link", name="Launch")).to_contain_text(f"shared by {api.email}, to read")
    with page.expect_response("**/shares/?*"):
        page.get_by_label("Can write").check()

    assert accessibility_faults(page) == []
    assert teammate.post("sessions/launch/reports/", summary="Drafted.")["author"] == teammate.email
