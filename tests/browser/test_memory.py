from playwright.sync_api import expect

from tests.browser.visitor import accessibility_faults, answers, button, choose, say
from tests.chat.recall.chats import archive, chat, indexed
from tests.support.embedder import ScriptedEmbedder
from tests.support.model import ANSWER
from tests.support.waiting import wait_until


def open_source(page, text):
    answers(page).last.get_by_text("2 sources").click()
    assert accessibility_faults(page) == []
    page.get_by_role("list", name="Sources").get_by_role("link", name=text).click()


def test_a_chat_recalls_from_others_and_each_source_opens_its_message(visitor, api):
    chat(api, "The <b>cellar</b> door opens with 4471.", title="House")
    archive(api, chat(api, "The cellar key is with Ana.", title="Keys"))
    page = visitor.open()
    choose(page, "Memory", "All my chats")
    say(page, "How do I get into the cellar?", ANSWER)
    open_source(page, "4471")
    expect(page.locator("article.sought")).to_contain_text("<b>cellar</b> door")
    choose(page, "Memory", "Leave this chat out")
    wait_until(lambda: not api.all("conversations/", q="4471")[0]["recallable"])
    page.go_back()
    open_source(page, "Ana")
    expect(page.locator("article.sought")).to_contain_text("The cellar key is with Ana.")
    expect(page.get_by_text("Restore it to go on")).to_be_visible()


def test_the_default_and_the_embedding_model_are_chosen_in_the_settings(visitor, api):
    with ScriptedEmbedder() as embedder:
        profile = api.post("profiles/", name="Vectors", kind="embedding", base_url=embedder.url, model="e")
        chat(api, "A note.")
        page = visitor.open("/settings/memory/")
        page.get_by_role("radio", name="All my chats").check()
        page.get_by_label("Embedding model").select_option(profile["id"])
        wait_until(lambda: api.get("memory/") == {"memory": "personal", "embedding_profile": profile["id"]})
        indexed(api)
        expect(page.get_by_text("Everything is indexed.")).to_be_visible()
        assert (embedder.texts, accessibility_faults(page)) == (["A note."], [])
    page.goto("/")
    expect(button(page, "Memory: All my chats")).to_be_visible()
