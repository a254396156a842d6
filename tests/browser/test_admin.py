"""The admin's whole job, from a member's archive to an auditor's export."""

import csv

from playwright.sync_api import expect

from tests.browser.visitor import PHONE, accessibility_faults, answers, button, choose, say
from tests.support.waiting import wait_until


def go(page, name):
    page.get_by_role("navigation", name="Admin").get_by_role("link", name=name, exact=True).click()


def row(page, text):
    return page.locator("#result_list tbody tr", has_text=text)


def act(page, text, action, reason):
    """Ticks a row of the list, and takes an action on it."""
    row(page, text).get_by_role("checkbox").check()
    page.get_by_label("Action:").select_option(label=action)
    button(page, "Go").click()
    page.get_by_label("Reason").fill(reason)
    button(page, action).click()


def show_titles(page):
    page.get_by_role("link", name="Show titles").click()
    page.get_by_label("Reason").fill("Monthly review")
    button(page, "Show titles").click()


def news(page):
    return page.locator(".messagelist")


def test_an_archive_is_queued_held_restored_or_deleted_and_audited(stack, visit, model):
    first = stack.client()
    second, member, auditor = (
        stack.client(role, tenant=first.tenant) for role in ("admin", "member", "auditor")
    )
    member.profile(model)
    kept, doomed = (member.conversation(title=title) for title in ("Lease terms", "Old gossip"))
    for id in (kept, doomed):
        member.say(id, "The secret is marmalade.")

    chat = visit(stack, member).open(f"/c/{kept}/")
    expect(answers(chat)).to_be_visible()
    choose(chat, "Chat actions", "Archive")
    member.post(f"conversations/{doomed}/archive/")
    wait_until(lambda: [each["status"] for each in member.all("archives/")] == ["stored"] * 2)

    page = visit(stack, first).open("/admin/")
    go(page, "Policies")
    page.get_by_role("link", name="Add policy").click()
    page.get_by_label("Name").fill("Review everything")
    page.get_by_label("Queue for review").fill("0")
    button(page, "Preview").click()
    expect(page.locator("#preview")).to_contain_text("Would queue 2 archives")
    button(page, "Save").click()
    button(page, "Run now").click()
    page.locator(".ask").get_by_role("button", name="Run now").click()
    go(page, "Second admin")
    page.get_by_label("Reason").fill("Our records rule")
    button(page, "Require a second admin").click()

    go(page, "Review queue")
    expect(row(page, member.email)).to_have_count(2)
    expect(row(page, "Lease terms")).to_have_count(0)
    show_titles(page)
    expect(row(page, "Lease terms")).to_contain_text(member.email)
    act(page, "Lease terms", "Place a legal hold", "Case 7")
    act(page, "Lease terms", "Delete for good", "Tidying")
    expect(news(page)).to_contain_text("A legal hold keeps this conversation from being deleted.")
    go(page, "Legal holds")
    act(page, "Lease terms", "Lift the hold", "Case 7 is settled")
    expect(news(page)).to_contain_text("until a second admin lifts it too")
    approver = visit(stack, second, **PHONE).open("/admin/retention/hold/")
    show_titles(approver)
    act(approver, "Lease terms", "Lift the hold", "Agreed")
    go(page, "Review queue")
    act(page, "Lease terms", "Restore", "Still needed")
    wait_until(lambda: member.all("conversations/"), "the restore")
    chat.goto(f"/c/{kept}/")
    model.queue("Yes, marmalade.")
    say(chat, "Do you remember?", "Yes, marmalade.")

    act(page, "Old gossip", "Delete for good", "Past its time")
    expect(news(page)).to_contain_text("second admin")
    assert member.request("GET", f"conversations/{doomed}/").ok
    approver.goto("/admin/")
    approver.get_by_role("link", name="1 awaiting approval").click()
    approver.wait_for_url("**/review/**")
    assert approver.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    act(approver, "Old gossip", "Delete for good", "Agreed")
    expect(news(approver)).to_have_text("1 deleted.")
    assert member.request("GET", f"conversations/{doomed}/").status_code == 404

    log = visit(stack, auditor).open("/admin/")
    expect(log.locator(".legend")).to_have_text("2 archived 1 restored 1 deleted")
    assert accessibility_faults(log) == []
    go(log, "Conversations")
    expect(log.get_by_label("Action:")).to_have_count(0)
    show_titles(log)
    log.get_by_role("link", name="Lease terms").click()
    log.get_by_role("link", name="Read it").click()
    log.get_by_label("Reason").fill("=Spot check")
    button(log, "Read it").click()
    expect(log.get_by_text("The secret is marmalade.")).to_be_visible()
    go(log, "Audit log")
    steps = {
        kept: [
            ("conversation.archived", member.email),
            ("review.queued", "retention policy"),
            ("hold.placed", first.email),
            ("conversation.deletion_blocked", first.email),
            ("hold.lift_requested", first.email),
            ("hold.lifted", second.email),
            ("conversation.restored", first.email),
            ("conversation.read", auditor.email),
        ],
        doomed: [
            ("conversation.deletion_requested", first.email),
            ("conversation.deletion_approved", second.email),
            ("conversation.deleted", second.email),
        ],
    }
    for id in (doomed, kept):
        log.get_by_role("textbox", name="Search").fill(id)
        button(log, "Search").click()
        for action, actor in steps[id]:
            expect(row(log, action)).to_contain_text(actor)
    with log.expect_download() as download:
        button(log, "Export as CSV").click()
    *exported, own = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert own["action"] == "audit.exported"
    assert len(exported) == row(log, "").count()
    assert exported[-1]["reason"] == "'=Spot check"

    stranger = visit(stack, stack.client()).open("/admin/")
    expect(stranger.locator(".legend")).to_have_text("0 archived 0 restored 0 deleted")
    for name in ("Review queue", "Conversations", "Policies", "Legal holds"):
        go(stranger, name)
        expect(stranger.get_by_role("heading", name=name)).to_be_visible()
        expect(stranger.get_by_text("Nothing here yet.")).to_be_visible()
    stranger.goto(f"/admin/audit/entry/?q={kept}")
    expect(stranger.get_by_text("Nothing matches.")).to_be_visible()


def test_lists_fit_their_frame_and_the_last_but_one_admin_is_warned_of(stack, visit, api):
    second = stack.client("admin", tenant=api.tenant)
    id = api.conversation(session_id="a-long-session-id-" * 4)
    page = visit(stack, api).open("/admin/retention/safeguard/")
    page.get_by_label("Reason").fill("Our records rule")
    button(page, "Require a second admin").click()
    expect(page.get_by_text("There are only two admins")).to_be_visible()
    assert api.request("DELETE", f"conversations/{id}/").status_code == 409
    api.post("holds/", reason="A dispute about the lease of the warehouse", conversation=id)

    for name in ("chat/conversation", "retention/review", "audit/entry", "tenants/token"):
        page.goto(f"/admin/{name}/")
        for width in (1280, 1100, 390):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.locator(".results").evaluate("e => e.scrollWidth - e.clientWidth") == 0, (name, width)

    page.goto("/settings/members/")
    choose(page, f"Admin: manage {second.email}", "Member")
    expect(page.get_by_role("dialog")).to_contain_text("With one left")
