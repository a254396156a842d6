import time

import pytest

from archive.retention.models import Hold, Policy, Review
from tests.archive.retention import desk
from tests.archive.retention.desk import CONVERSATIONS, HOLDS, QUEUE, act

TITLE, SHOW = "Marmalade Échange", "/admin/chat/conversation/titles/"


@pytest.fixture
def pages(team):
    """Gets the text of each admin page that names a conversation."""
    archived = desk.archived_chat(team.member, days=9, title=TITLE)
    live = desk.chat(team.member, idle_days=9, title=TITLE)
    act(team.admin, CONVERSATIONS, "hold", live)
    terms = {"name": "Tidy", "archive_after_days": 1, "review_after_days": 1}
    with team.admin.scope():
        policy = Policy.objects.create(tenant_id=team.admin.tenant_id, **terms)
        review = Review.objects.create(tenant_id=team.admin.tenant_id, conversation_id=live)
        hold = Hold.objects.get()
    rows = {CONVERSATIONS: archived, QUEUE: review.pk, HOLDS: hold.pk}
    questions = {CONVERSATIONS: "delete", QUEUE: "keep", HOLDS: "lift"}

    def read(browser):
        paths = [path for page, id in rows.items() for path in (page, f"{page}/{id}/change")]
        paths += [f"{CONVERSATIONS}/{live}/read", f"retention/policy/{policy.pk}/change"]
        answers = [browser.get(f"/admin/{path}/") for path in paths]
        answers.append(browser.post("/admin/retention/policy/add/", terms, format="multipart"))
        for page, id in rows.items():
            chosen = {"action": questions[page], "_selected_action": id}
            answers.append(browser.post(f"/admin/{page}/", chosen, format="multipart"))
        assert {answer.status_code for answer in answers} == {200}
        return [answer.text for answer in answers]

    return read


def found(browser, words):
    pages = (browser.get(f"/admin/{page}/", {"q": words}) for page in (CONVERSATIONS, QUEUE))
    return [page.context["cl"].result_count for page in pages]


def test_titles_show_and_match_only_for_an_hour_after_an_audited_reason(team, pages, monkeypatch):
    browser = team.admin.browser()
    assert not any(TITLE in page for page in pages(browser))
    assert (found(browser, "marmalade"), found(browser, "member@")) == ([0, 0], [2, 1])
    assert browser.post(SHOW, {"reason": " "}, format="multipart").status_code == 200

    shown = browser.post(f"{SHOW}?next=/admin/retention/hold/", {"reason": "Case 7"}, format="multipart")

    assert shown.url == "/admin/retention/hold/"
    row = team.auditor.api.get("/api/v1/audit/").json()["results"][0]
    assert (row["actor"], row["action"], row["reason"]) == (
        team.admin.email,
        "conversation.titles_shown",
        "Case 7",
    )
    assert all(TITLE in page for page in pages(browser))
    assert found(browser, "marmalade") == found(browser, "éCHANGE") == [2, 1]
    assert not any(TITLE in page for page in pages(team.owner.browser()))

    later = time.time() + 3601
    monkeypatch.setattr("archive.admin.titles.time.time", lambda: later)
    assert not any(TITLE in page for page in pages(browser))


def test_a_hidden_conversation_is_found_by_the_name_that_the_list_gives_it(team):
    id, browser = desk.chat(team.member), team.auditor.browser()
    assert f"Conversation {id[:8]}" in browser.get(f"/admin/{CONVERSATIONS}/").text
    assert found(browser, id[:8]) == [1, 0]
