import os
import subprocess
import sys

from playwright.sync_api import expect

from tests.browser.visitor import PHONE, accessibility_faults, button, choose, composer, send
from tests.support.model import Say
from tests.support.tool_server import CountingServer
from tests.xsession.test_docs import example


def test_the_manuals_support_bot_works_with_a_person(visit, stack, api, model):
    api.patch("tenant/", default_profile=api.profile(model, name="Team", shared=True)["id"])
    service = api.post("services/", name="Support bot")
    agent = stack.client("member", tenant=api.tenant)
    page = visit(stack, agent).open("/approvals/")
    choose(page, "Account", "Your name")
    page.get_by_label("Name", exact=True).fill("Wren")
    button(page, "Save").click()
    expect(page.get_by_role("button", name="Account: Wren")).to_be_visible()
    model.queue(
        Say("I am sorry. I will ask for a refund.", calls=[("refund", {"order": 4711})]),
        Say("Your refund is on its way."),
    )
    program = example("support-bot.md", "python")
    assert len(program.splitlines()) < 80

    with CountingServer() as shop:
        shop.offer("refund", properties={"order": {"type": "integer"}})
        given = {"XSESSION": stack.url, "TOOLS_URL": shop.url, "AGENT": agent.email, "NO_PROXY": "127.0.0.1"}
        given |= {"CLIENT_ID": service["client_id"], "CLIENT_SECRET": service["client_secret"]}
        command = [sys.executable, "-c", program, "ticket-4711", "My order came broken."]
        bot = subprocess.Popen(command, env=os.environ | given, stdout=subprocess.PIPE, text=True)
        try:
            approval = page.get_by_role("region", name="Approval of refund")
            expect(approval).to_contain_text("as Support bot")
            assert (shop.count("refund"), accessibility_faults(page)) == (0, [])
            chat = page.get_by_role("link", name="ticket-4711").get_attribute("href")
            button(approval, "Approve").click()
            expect(page.get_by_text("Nothing waits for you")).to_be_visible()

            page.goto(chat)
            expect(page.get_by_text("Your refund is on its way.")).to_be_visible()
            button(page, "Answer myself").click()
            send(page, "A new one ships today, too.")
            printed = bot.communicate(timeout=60)[0]
        finally:
            bot.kill()
            bot.wait()

    assert (bot.returncode, printed) == (0, example("support-bot.md", "text"))
    assert shop.calls == [("refund", {"order": 4711})]
    page.goto("/sessions/?q=4711")
    page.get_by_label("Filter by status").select_option("closed")
    page.get_by_role("link", name="ticket-4711").click()
    expect(page.get_by_text("in 2 model calls")).to_be_visible()
    expect(page.get_by_role("list", name="Reports")).to_contain_text("The agent has replied.")
    page.get_by_role("link", name="Support bot · Archived").click()
    page.get_by_role("link", name="Read it").click()
    expect(page.get_by_role("article", name="Message by Support bot")).to_contain_text("came broken")
    expect(page.get_by_role("article", name="Answer by Wren")).to_contain_text("ships today")


def test_a_chat_is_shared_to_write_given_away_and_closed_with_its_session(visitor, visit, stack, api, model):
    teammate = stack.client("member", tenant=api.tenant)
    teammate.patch("me/", name="Wren")
    team = api.profile(model, name="Team", shared=True)["id"]
    chat = api.conversation(title="Launch", profile=team)
    api.say(chat, "When do we launch?")
    visitor.tolerate("status of 404", "WebSocket")
    page = visitor.open(f"/c/{chat}/")
    choose(page, "Chat actions", "Share")
    with page.expect_response("**/shares/?*"):
        page.get_by_label(teammate.email).check()
    theirs = visit(stack, teammate, **PHONE).open(f"/c/{chat}/")
    expect(theirs.get_by_text("to read and to watch")).to_be_visible()
    with page.expect_response("**/shares/?*"):
        page.get_by_label("Can write").check()
    page.keyboard.press("Escape")

    expect(composer(theirs)).to_be_visible()
    notes = {"name": "press.txt", "mimeType": "text/plain", "buffer": b"Call the Gazette."}
    theirs.locator("form.composer input[type=file]").set_input_files(notes)
    send(theirs, "And who tells the press?")
    expect(page.get_by_role("list", name="Attached files")).to_contain_text("press.txt")
    expect(page.get_by_role("article", name="Message by Wren")).to_contain_text("the press")
    expect(page.get_by_role("article", name=f"Message by {api.email}")).to_contain_text("When do we")
    expect(button(theirs, "Send")).to_be_visible()
    assert accessibility_faults(theirs) == []

    choose(page, "Chat actions", "Give away")
    page.get_by_role("radio", name="Wren").check()
    button(page, "Offer it").click()
    composer(theirs).fill("A draft")
    button(theirs, "Accept").click()
    expect(theirs.get_by_role("button", name="Chat actions")).to_be_visible()
    expect(composer(theirs)).to_have_value("A draft")
    expect(page.get_by_text("This chat is not here")).to_be_visible()

    teammate.patch(f"conversations/{chat}/", session_id="launch")
    model.queue(Say("Still going", forever=True))
    turn = teammate.start(teammate.conversation(title="Busy", session_id="launch", profile=team), "Go")
    theirs.goto("/sessions/launch/")
    choose(theirs, "Session actions", "Close")
    button(theirs, "Close and archive").click()
    expect(theirs.get_by_text("Closed, with 1 chat archived.")).to_be_visible()
    expect(theirs.get_by_text("Not archived: Busy.")).to_be_visible()
    teammate.post(f"turns/{turn['id']}/stop/")
