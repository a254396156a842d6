import json

import zstandard
from playwright.sync_api import expect

from tests.browser.visitor import accessibility_faults, answers, button, choose, say
from tests.support.model import ANSWER


def downloaded(page, menu, item):
    with page.expect_download() as download:
        choose(page, menu, item)
    return download.value.path()


def test_a_chat_is_archived_found_read_and_restored_to_another_model(visitor, api, model):
    id = api.conversation(title="Отчёт за март")
    api.say(id, "Hello.")
    page, other = visitor.open(f"/c/{id}/"), visitor.open(f"/c/{id}/")
    expect(answers(other)).to_be_visible()
    assert ANSWER in downloaded(page, "Chat actions", "Download the journal").read_text()
    choose(page, "Chat actions", "Archive")
    expect(other.get_by_text("This chat is archived")).to_be_visible()
    expect(page.get_by_text("Your chats will be listed here.")).to_be_visible()

    api.delete(f"profiles/{api.all('profiles/')[0]['id']}/")
    api.profile(model, name="Successor", model="scripted-large")
    page.get_by_role("link", name="Archived conversations").click()
    page.get_by_role("searchbox").fill("апрель")
    expect(page.get_by_text("No title has these words")).to_be_visible()
    page.get_by_role("searchbox").fill("hello")
    page.wait_for_url("**/archives/?q=hello")
    button(page, "Search their messages and files").click()
    expect(page.get_by_role("list", name="Results").locator("mark")).to_have_text("Hello")
    page.get_by_role("searchbox").fill("ОТЧЁТ")
    with zstandard.open(downloaded(page, "Actions for Отчёт", "Download")) as file:
        assert ANSWER in json.dumps(json.load(file))
    assert accessibility_faults(page) == []
    page.get_by_role("link", name="Отчёт за март").click()
    expect(answers(page)).to_contain_text(ANSWER)

    button(page, "Restore").click()
    page.get_by_label("Go on with").select_option(label="Successor")
    button(page.get_by_role("dialog"), "Restore").click()
    model.queue("Back again.")
    say(page, "Still there?", "Back again.")
    expect(answers(other).locator(".model")).to_have_text(["scripted", "scripted-large"])


def test_an_archive_is_deleted_for_good(visitor, api):
    id = api.conversation(title="Old")
    api.post(f"conversations/{id}/archive/")
    page = visitor.open("/archives/")
    choose(page, "Actions for Old", "Delete for good")
    button(page, "Delete for good").click()
    expect(page.get_by_text("Nothing is archived")).to_be_visible()
    assert api.request("GET", f"conversations/{id}/").status_code == 404
