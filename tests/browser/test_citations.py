from playwright.sync_api import expect

from tests.browser.visitor import accessibility_faults, answers, button, say
from tests.chat.documents.library import FACT, QUESTION, attach, lease, long_text, project_with, send
from tests.support.model import Say

ANSWER = "It opens with the code [1]. See also [77], and `list[1]`."


def test_a_member_asks_in_a_shared_project_and_opens_a_citation_until_the_share_ends(
    visit, stack, api, model
):
    profile = api.profile(model, name="Small", context_window=8192, shared=True)["id"]
    project = project_with(api, {"rules.txt": "🏠 " + long_text(f"<b>{FACT}</b>")}, profile=profile)
    member = stack.client("member", tenant=api.tenant)
    share = api.post(f"projects/{project}/shares/", member=member.get("me/")["id"])["id"]
    model.queue(Say(ANSWER))

    page = visit(stack, member).open(f"/projects/{project}/")
    say(page, QUESTION, ANSWER.replace("`", ""))
    assert FACT in model.of("turn")[0].messages[-1]["content"]
    dialog, citations = page.get_by_role("dialog"), answers(page).locator(".citation")
    expect(citations).to_have_text(["[1]"])
    button(page, "Source 1: rules.txt").click()
    expect(dialog.locator("mark")).to_contain_text(f"<b>{FACT}</b>")
    expect(dialog.locator("mark")).to_be_in_viewport()
    assert accessibility_faults(page) == []

    api.delete(f"projects/{project}/shares/{share}/")
    page.reload()
    expect(answers(page)).to_contain_text("It opens with the code [1].")
    expect(citations).to_have_count(0)


def test_a_search_hit_opens_its_place_in_the_file(visitor, api):
    conversation = api.conversation(title="Lease")
    send(api, conversation, "Keep this.", attach(api, conversation, "lease.pdf", lease()))
    project_with(api, {"rules.txt": "🏠 " + long_text()})

    page = visitor.open("/search/?q=4471")
    dialog = page.get_by_role("dialog")
    for name in ("rules.txt", "lease.pdf · Page 2"):
        page.get_by_role("button", name=name).click()
        expect(dialog.locator("mark")).to_have_text("4471")
        expect(dialog.locator("mark")).to_be_in_viewport()
        button(dialog, "Close").click()
    assert accessibility_faults(page) == []
    page.get_by_role("link", name="In Lease").click()
    expect(page.locator("article.sought")).to_contain_text("lease.pdf")
