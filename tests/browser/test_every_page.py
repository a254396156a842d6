"""Every page on a narrow phone, with long names and long lists: for axe, its width and the Tab key."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.page_faults import NARROW, page_faults
from tests.browser.visitor import button, choose
from tests.support.tool_server import CountingServer
from tests.support.tooling import Tooled
from tests.support.waiting import wait_until

LONG = "Donaudampfschifffahrtsgesellschaftskapitänswitwenrentenauszahlungstag"
CROWD = """
tenant = Tenant.objects.get(slug={slug!r})
Tenant.objects.filter(pk=tenant.pk).update(name={long!r})
for n in range(55):
    user = User.objects.create(email=f"p{{n}}-{slug}@example.com", name={long!r} if n > 52 else "")
    Principal.objects.create(tenant=tenant, user=user, role="member")
"""
# The button that opens a page's form.
FORMS = {
    "/settings/tools/": "Add a server",
    "/settings/prompts/": "New prompt",
    "/settings/rules/": "New rule",
    "/settings/members/": "Invite",
    "/settings/groups/": "New group",
    "/settings/tokens/": "New token",
    "/settings/apps/": "New service",
    "/settings/webhooks/": "New webhook",
    "/sessions/": "New session",
}
# Fills a form with what the browser lets through and the server refuses.
SPOIL = """(fields) => fields.map((field) => {
  field.value = { url: "x:y", email: "a@b" }[field.type] ?? "a\\0b";
  return field.value;
})"""


def go(page, address):
    """Moves within the portal as its links do, without loading it again."""
    page.evaluate(
        "to => { history.pushState(history.state, '', to); dispatchEvent(new Event('popstate')) }", address
    )


def links(page, selector):
    expect(page.locator(selector).first).to_be_attached()
    return page.locator(selector).evaluate_all("all => all.map((link) => link.getAttribute('href'))")


def refuse(page):
    """Has the server refuse the dialog's form, which must keep its text and go to the field at fault."""
    fields = page.locator("dialog :is(input, textarea)[name]:read-write:visible")
    typed = fields.evaluate_all(SPOIL)
    page.locator("dialog [type=submit]").click()
    expect(page.locator("dialog [aria-invalid=true]").first).to_be_focused()
    assert fields.evaluate_all("fields => fields.map((field) => field.value)") == typed


@pytest.fixture
def furnished(stack, api, model):
    """Gives each page something to show. Yields the ids of a chat, a project, an archive and an offer."""
    stack.python(CROWD.format(slug=api.tenant, long=LONG))
    profile = api.profile(model, name=LONG, model=LONG)["id"]
    project = api.post("projects/", name=LONG, rules=[LONG])["id"]
    api.call("POST", f"projects/{project}/files/", files={"file": (f"{LONG}.txt", b"Docker is out.")})
    api.post("prompts/", name=LONG, text=LONG, groups=[api.post("groups/", name=LONG)["id"]])
    api.post("personal-rules/", text=LONG)
    api.post("tokens/", name=LONG, scopes=["conversations:read"])
    api.post("services/", name=LONG, role="member", scopes=["conversations:read"])
    chat = api.conversation(
        title=LONG, profile=profile, project=project, session_id="job-1", system_prompt=LONG
    )
    api.say(chat, f"Never use Docker here. {LONG}")
    api.ended(api.post(f"messages/{api.messages(chat)[-1]['id']}/regenerate/"))
    rating = {"value": "up", "comment": LONG, "send_text": True}
    api.call("PUT", f"ratings/{api.messages(chat)[-1]['id']}/", rating)
    api.post("sessions/job-1/reports/", summary=LONG)
    api.post(f"conversations/{chat}/shares/", member=api.all("members/", q="p0-")[0]["id"])
    api.post("webhooks/", name=LONG, url=f"{model.url}/{LONG[:30]}", enabled=False)
    teammate = stack.client("member", tenant=api.tenant)
    teammate.patch("me/", name=LONG)
    theirs = teammate.conversation(title=LONG)
    teammate.post(f"conversations/{theirs}/offer/", member=api.get("me/")["id"])
    old = api.post(f"conversations/{chat}/fork/")["id"]
    archive = api.post(f"conversations/{old}/archive/")["id"]
    wait_until(lambda: api.get(f"archives/{archive}/")["status"] == "stored")
    with CountingServer() as server:
        server.offer("erase")
        tooled = Tooled(api, model, server, approval="writes", name=LONG[:40])
        turn = tooled.waiting(tooled.start(("erase", {"what": LONG})))
        yield chat, project, archive, theirs
        api.post(f"turns/{turn['id']}/stop/")


def test_the_portals_pages_and_their_forms(visit, stack, api, furnished):
    chat, project, archive, theirs = furnished
    visitor = visit(stack, api, **NARROW)
    visitor.tolerate("status of 400")
    page, found = visitor.open("/settings/models/"), []

    # The menus are read, so that a page which is added to one is checked too.
    listed = links(page, ".tabs a") + links(page, ".sidebar-links a")
    assert set(FORMS) < set(listed)
    others = ["/", "/shared/", "/search/?q=docker", "/sessions/job-1/", f"/c/{theirs}/"]
    for address in [*listed, *others, f"/projects/{project}/", f"/archives/{archive}/"]:
        go(page, address)
        found += page_faults(page)
        if address in FORMS:
            button(page, FORMS[address]).click()
            refuse(page)
            found += page_faults(page)
            button(page, "Cancel").click()

    go(page, f"/c/{chat}/")
    expect(page.get_by_text("Rule kept").first).to_be_visible()
    found += page_faults(page)
    assert page.locator(".model-switcher bdi").bounding_box()["width"] > 200
    for show in (
        button(page, "Compare answers").click,
        lambda: choose(page, "Chat actions", "Share"),
        button(page, "Show sidebar").click,
        page.get_by_role("button", name=re.compile("^Context")).click,
    ):
        show()
        found += page_faults(page)
        page.keyboard.press("Escape")
    assert found == []


def test_a_share_is_found_and_ended_among_more_members_than_a_page_holds(visitor, stack, api):
    stack.python(CROWD.format(slug=api.tenant, long=LONG))
    chat = api.conversation()
    api.post(f"conversations/{chat}/shares/", member=api.all("members/", q="p0-")[0]["id"])
    page = visitor.open(f"/c/{chat}/")
    button(page, "Shared").click()
    expect(page.get_by_label("p54-")).to_be_visible()
    expect(page.get_by_label("p1-")).to_have_count(0)
    page.get_by_label("p0-").uncheck()
    page.get_by_label("Find a member").fill("p1-")
    page.get_by_label("p1-").check()
    wanted = [api.all("members/", q="p1-")[0]["id"]]
    wait_until(lambda: [share["member"] for share in api.all(f"conversations/{chat}/shares/")] == wanted)


def test_the_admins_pages_and_those_of_signing_in(visit, stack, api, furnished):
    invitation = api.post("invitations/", email=f"{LONG[:30].lower()}@{api.tenant}.example.com")["link"]
    page, found = visit(stack, api, **NARROW).open("/admin/"), []
    listed = [link for link in links(page, ".menu-narrow a[href^='/admin/']") if "logout" not in link]
    forms = [f"/admin/retention/{kind}/add/" for kind in ("policy", "hold")]
    others = [f"/admin/chat/conversation/{furnished[0]}/change/", "/accounts/two-step/setup/"]
    for address in [*listed, *forms, *others]:
        page.goto(address)
        found += page_faults(page)

    page.context.clear_cookies()
    for address in ["/accounts/login/", invitation]:
        page.goto(address)
        found += page_faults(page)
    assert found == []
