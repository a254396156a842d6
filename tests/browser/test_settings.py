import re

from playwright.sync_api import expect

from tests.browser.visitor import accessibility_faults, button, choose, say
from tests.support.client import Client
from tests.support.model import ANSWER, Fail

PASSWORD = "correct horse battery"


def secret(page):
    text = page.locator(".secret code").inner_text()
    button(page, "Done").click()
    return text


def test_a_profile_is_tested_and_edited_and_a_refusal_stands_by_its_field(visitor, api, model):
    visitor.tolerate("status of 400")
    page = visitor.open("/settings/models/")
    choose(page, "Actions for Scripted", "Edit")
    model.queue(Fail(401, "Incorrect API key provided: sk-wrong-123456789."))
    page.get_by_label("API key").fill("sk-wrong-123456789")
    button(page, "Test connection").click()
    expect(page.get_by_role("alert")).to_contain_text("key")
    expect(page.get_by_role("alert")).not_to_contain_text("sk-wrong")
    button(page, "Test connection").click()
    expect(page.get_by_text("The model answered.")).to_be_visible()

    page.get_by_label("Context window").fill("100")
    button(page, "Save").click()
    expect(page.get_by_label("Context window")).to_have_attribute("aria-invalid", "true")
    assert accessibility_faults(page) == []
    page.get_by_label("Context window").fill("128k")
    page.get_by_label("Output limit").fill("4,000")
    page.get_by_label("Safety reserve").fill(" 2 000")
    button(page, "Save").click()
    expect(page.get_by_text("128K window · key stored")).to_be_visible()
    assert api.get(f"conversations/{api.conversation()}/context/")["input_limit"] == 122_000


def test_an_invited_member_chats_at_once_and_loses_access_when_removed(visit, visitor, stack, api):
    [profile] = api.all("profiles/")
    api.patch(f"profiles/{profile['id']}/", shared=True)
    page, email = visitor.open("/settings/members/"), f"new-{api.tenant}@example.com"
    expect(page.get_by_role("link", name="Admin and audit")).to_have_attribute(
        "href", re.compile(r"^/admin/\?tenant=")
    )
    page.get_by_label("Default model").select_option(label="Scripted")
    button(page, "Save").click()
    button(page, "Invite").click()
    page.get_by_label("Email").fill(email)
    button(page, "Make the link").click()

    newcomer = visit(stack)
    theirs = newcomer.open(secret(page))
    theirs.get_by_label("Password", exact=True).fill(PASSWORD)
    theirs.get_by_label("Password again").fill(PASSWORD)
    button(theirs, "Join the team").click()
    say(theirs, "Hello.", ANSWER)
    expect(theirs.get_by_role("link", name="Admin and audit")).to_have_count(0)

    newcomer.tolerate("status of 40[13]")
    page.reload()
    choose(page, f"Member: manage {email}", "Remove from the team")
    button(page, "Remove").click()
    expect(page.get_by_text(email, exact=True)).to_have_count(0)
    expect(theirs.get_by_role("article")).to_have_count(0)


def test_a_token_is_shown_once_and_stops_working_when_revoked(visitor, stack):
    page = visitor.open("/settings/tokens/")
    button(page, "New token").click()
    page.get_by_label("Name").fill("Nightly job")
    page.get_by_label("profiles:read").uncheck()
    button(page, "Make the token").click()
    program = Client(stack.url, secret(page))
    assert [program.request("GET", path).status_code for path in ("me/", "profiles/")] == [200, 403]
    assert program.token not in page.content()

    row = page.get_by_role("listitem").filter(has_text="Nightly job")
    button(row, "Revoke").click()
    button(page.get_by_role("dialog"), "Revoke").click()
    expect(row).to_have_count(0)
    assert program.request("GET", "me/").status_code == 401


def test_switching_tenant_leaves_another_tab_in_its_own(visitor, stack, api):
    second = f"{api.tenant}-second"
    link = stack.command("adduser", api.email, "--tenant", second, "--role", "member")
    page = visitor.open(link[link.index("/password/") :])
    button(page, "Join, and keep my password").click()
    with page.expect_navigation():
        choose(page, "Account", api.tenant)
    other = visitor.open(f"/c/{api.conversation(title='In the first')}/")
    page.reload()
    expect(page.get_by_role("link", name="In the first")).to_be_visible()
    choose(page, "Account", second)
    expect(page.get_by_text("Connect your first model")).to_be_visible()
    expect(page.get_by_text("Your chats will be listed here.")).to_be_visible()
    other.reload()
    say(other, "Still here?", ANSWER)


def test_with_chat_off_settings_and_archives_remain(visit, new_stack):
    stack = new_stack(XSESSION_CHAT_ENABLED="false").start()
    page = visit(stack, stack.client()).open()
    expect(page.get_by_role("heading", name="Members")).to_be_visible()
    expect(page.get_by_role("link", name="New chat")).to_have_count(0)
    expect(page.get_by_role("link", name="Search")).to_have_count(0)
    page.get_by_role("link", name="Archived conversations").click()
    expect(page.get_by_text("Nothing is archived")).to_be_visible()
    assert page.request.get("/search/").status == 404
