from playwright.sync_api import expect

from tests.browser.visitor import accessibility_faults, button
from tests.support.waiting import wait_until


def test_an_admin_reads_the_preview_and_erases_a_member(stack, api, visitor):
    member = stack.client("member", tenant=api.tenant)
    id, shared = member.get("me/")["id"], api.conversation()
    api.post(f"conversations/{shared}/shares/", member=id, access="write")
    for chat in (shared, member.conversation()):
        member.post(f"conversations/{chat}/messages/", role="user", content="Hello")

    page = visitor.open("/admin/erasure/erasure/add/")
    page.get_by_label("Member").select_option(label=member.email)
    button(page, "Show what will go").click()
    expect(page.get_by_role("heading", name="What other people will lose")).to_be_visible()
    assert not accessibility_faults(page)
    page.get_by_label("Reason").fill("Request 2291")
    page.get_by_label("To confirm").fill(member.email)
    button(page, "Erase").click()
    expect(page.get_by_text("Their access has ended")).to_be_visible()

    wait_until(lambda: api.get(f"members/{id}/erase/")["erasure"]["status"] == "done", "the erasure")
    page.goto(f"{stack.url}/c/{shared}/")
    expect(page.get_by_text("[Erased]").first).to_be_visible()
