from playwright.sync_api import expect

from tests.browser.visitor import accessibility_faults, button, choose
from tests.support.waiting import wait_until


def test_a_group_is_made_filled_given_things_and_deleted(visitor, stack, api):
    teammate = stack.client("member", tenant=api.tenant)
    chat = api.conversation(title="Merger")
    page = visitor.open("/settings/groups/")
    button(page, "New group").click()
    page.get_by_label("Name", exact=True).fill("Legal")
    button(page, "Save").click()
    page.get_by_label(teammate.email).check()
    expect(page.get_by_text("1 member", exact=True)).to_be_attached()
    assert accessibility_faults(page) == []
    button(page, "Done").click()

    page.get_by_role("link", name="Models").click()
    choose(page, "Actions for Scripted", "Edit")
    page.get_by_label("Legal").check()
    button(page, "Save").click()
    expect(page.locator(".tag", has_text="Legal")).to_be_visible()
    assert [each["name"] for each in teammate.all("profiles/")] == ["Scripted"]

    page.goto(f"/c/{chat}/")
    choose(page, "Chat actions", "Share")
    page.get_by_label("Legal").check()
    page.get_by_label("Can write").check()
    wait_until(lambda: teammate.get(f"conversations/{chat}/")["writable"])
    expect(page.get_by_label("Everyone in")).not_to_be_checked()

    page.goto("/settings/groups/")
    choose(page, "Actions for Legal", "Delete")
    expect(page.locator("dialog").get_by_role("listitem")).to_have_text(["1 model: Scripted", "1 chat"])
    button(page.locator("dialog"), "Delete").click()
    expect(page.get_by_text("No groups yet")).to_be_visible()
    assert teammate.all("profiles/") == teammate.all("conversations/", shared=True) == []
