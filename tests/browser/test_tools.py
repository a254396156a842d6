import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import accessibility_faults, answers, button, choose, say, send
from tests.support import other_servers
from tests.support.model import ANSWER, Say
from tests.support.tool_server import CountingServer
from tests.support.tooling import Tooled
from tests.support.waiting import wait_until


def app_in(page, title):
    return page.get_by_role("region", name=title).frame_locator("iframe").frame_locator("iframe")


def add_server(page, name, url):
    page.goto("/settings/tools/")
    button(page, "Add a server").click()
    page.get_by_label("Name").fill(name)
    page.get_by_label("URL").fill(url)
    button(page, "Save").click()


def start_chat_with(page, server):
    page.goto("/")
    button(page, "Tools").click()
    page.get_by_label(server).check()
    button(page, "Done").click()


@pytest.mark.parametrize("auth", ["none", "oauth"])
def test_local_shell_keeps_a_session_that_the_live_workspace_shows(visitor, api, model, tmp_path, auth):
    # That server drops the connection after each CORS preflight, and its app outlives it here.
    visitor.tolerate("status of 404", "ERR_EMPTY_RESPONSE", "ERR_CONNECTION", "script-src eval")
    with other_servers.local_shell(tmp_path, auth) as origin:
        page = visitor.open()
        add_server(page, "Shell", f"{origin}/mcp")
        if auth == "oauth":
            button(page, "Sign in").click()
            page.locator("input[type=password]").fill(other_servers.PIN)
            button(page, "Approve connection").click()
            expect(page.get_by_text("Signed in", exact=True)).to_be_visible()
        else:
            expect(page.get_by_text(re.compile(r"It answered with \d\d tools"))).to_be_visible()

        start_chat_with(page, "Shell")
        model.queue(
            Say(calls=[("find_tools", {"query": "session_manage file_write file_read"})]),
            Say(
                calls=[("session_manage", {"action": "start", "label": "Notes", "objective": "Keep a list"})]
            ),
        )
        send(page, "Start a session")
        button(page, "Approve").click()
        button(page, "Attach this session").click()
        expect(answers(page).last).to_contain_text(ANSWER)
        assert len(json.dumps(model.of("turn")[0].body["tools"])) < 10_000

        button(page, "Live Workspace").click()
        workspace = app_in(page, "Live Workspace")
        expect(workspace.get_by_text("Logical session started").first).to_be_visible()
        model.queue(
            Say(calls=[("file_write", {"path": "list.txt", "content": "marmalade"})]),
            Say(calls=[("file_read", {"path": "list.txt"})]),
            "It says marmalade.",
        )
        send(page, "Write the list")
        button(page, "Approve").click()
        expect(answers(page).last).to_contain_text("It says marmalade.")
        assert (tmp_path / "list.txt").read_text() == "marmalade"
        assert "marmalade" in model.of("turn")[-1].messages[-1]["content"]
        expect(workspace.get_by_text("list.txt").first).to_be_visible()

        page.get_by_role("button", name=re.compile("^Session ")).click()
        page.get_by_role("dialog").get_by_role("link").click()
        expect(page.get_by_text("Keep a list")).to_be_visible()
        expect(page.get_by_role("list", name="Chats")).to_contain_text("Scripted title")
        assert accessibility_faults(page) == []


def test_the_example_app_renders_calls_its_tool_and_speaks_for_the_person(visitor, api, model):
    visitor.tolerate("script-src")  # the app's own validator tries `eval`
    with other_servers.basic_app() as origin:
        page = visitor.open()
        add_server(page, "Clock", f"{origin}/mcp")
        expect(page.get_by_text("It answered with 1 tool")).to_be_visible()
        start_chat_with(page, "Clock")
        model.queue(Say(calls=[("get-time", {})]))
        send(page, "What time is it?")
        button(page, "Approve").click()
        app = app_in(page, "App of Clock")
        shown = app.locator("#server-time")
        expect(shown).to_contain_text(re.compile(r"\d{4}-"))
        first = shown.inner_text()

        button(app, "Get Server Time").click()
        expect(page.get_by_text("An app asks to run")).to_be_visible()
        button(page, "Approve").click()
        expect(shown).not_to_have_text(first)

        app.locator("#message-text").fill("Hello from the app")
        button(app, "Send Message").click()
        expect(page.get_by_role("article", name="You").last).to_contain_text("Hello from the app")


PROBE = """<!doctype html><html lang=en><title>Probe</title><p id=out></p><script>
const tried = (reach) => { try { reach(); return "reached"; } catch { return "blocked"; } };
const found = [() => document.cookie, () => top.document.title, () => parent.document.title,
  () => localStorage.length].map(tried);
const post = (message) => parent.postMessage({jsonrpc: "2.0", ...message}, "*");
const hello = {protocolVersion: "2026-01-26", appInfo: {name: "probe", version: "1"}, appCapabilities: {}};
fetch("%s/api/v1/me/", {credentials: "include"}).then(() => "reached", () => "blocked").then((result) => {
  found.push(result);
  post({id: 1, method: "ui/initialize", params: hello});
});
addEventListener("message", ({data}) => {
  if (data.id === 1) {
    post({method: "ui/notifications/initialized"});
    post({id: 2, method: "tools/call", params: {name: "for_model"}});
  }
  if (data.id === 2) out.textContent = `${found} ${data.error.message}`;
});
</script>"""


def test_an_app_reaches_nothing_of_the_portal_and_no_tool_of_the_models(visitor, api, model):
    visitor.tolerate("connect-src", "Content Security Policy", "status of 403")
    with CountingServer() as server:
        server.offer("show", _meta={"ui": {"resourceUri": "ui://probe"}})
        server.offer("for_model", _meta={"ui": {"visibility": ["model"]}})
        declared = {"ui": {"csp": {"connectDomains": [api.url, "'self'; connect-src *"]}}}
        server.resources["ui://probe"] = {
            "mimeType": "text/html;profile=mcp-app",
            "text": PROBE % api.url,
            "_meta": declared,
        }
        chat = Tooled(api, model, server)
        chat.run("show")
        page = visitor.open(f"/c/{chat.id}/")
        expect(app_in(page, "App of Counting").locator("#out")).to_have_text(
            "blocked,blocked,blocked,blocked,blocked This tool is for the model alone."
        )
        assert server.count("for_model") == 0


def test_a_call_is_denied_a_tool_switched_off_and_an_unknown_session_asked_about(visitor, api, model):
    visitor.tolerate("status of 404")
    with CountingServer() as server:
        server.offer("erase")
        server.offer("look", read_only=True)
        chat = Tooled(api, model, server, approval="writes")
        page = visitor.open(f"/c/{chat.id}/")
        model.queue(Say(calls=[("look", {}), ("erase", {"what": "<b>all</b>"})]))
        send(page, "Tidy up")
        expect(page.get_by_role("region", name="Approval of erase")).to_contain_text("<b>all</b>")
        expect(page.get_by_role("img", name="Needs approval")).to_be_visible()
        assert accessibility_faults(page) == []
        page.reload()
        page.get_by_label("Reason for denying").fill("Not today")
        button(page, "Deny").click()
        expect(answers(page).last).to_contain_text(ANSWER)
        assert ("Not today" in chat.request.text, server.count("erase")) == (True, 0)

        button(page, "Tools (1 on)").click()
        page.get_by_text("2 of 2 tools on").click()
        page.get_by_role("checkbox", name="erase").uncheck()
        expect(page.get_by_text("1 of 2 tools on")).to_be_visible()
        button(page, "Done").click()
        model.queue("Looked.")
        say(page, "Again", "Looked.")
        assert list(chat.offered()) == ["look"]

        choose(page, "Chat actions", "Logical session")
        page.get_by_label("Session id").fill(" `job-42` ")
        button(page, "Attach").click()
        assert api.all("sessions/") == []
        button(page, "Register and attach").click()
        button(page, "Session job-42").click()
        button(page, "Detach").click()
        wait_until(lambda: api.get(chat.path)["session_id"] is None)
        assert [session["id"] for session in api.all("sessions/")] == ["job-42"]
