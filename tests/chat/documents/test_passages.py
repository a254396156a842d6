"""What a turn is given of files, and what its answer lists as sources."""

import pytest

from tests.chat.documents.library import FACT, QUESTION, add, attach, lease, long_text, project_with, send
from tests.chat.recall.chats import append, archive, ask, bury, indexed
from tests.support.model import Say
from tests.support.waiting import wait_until


@pytest.fixture
def small(api, model):
    return api.profile(model, name="Small", context_window=8192, tools=False)["id"]


def test_a_large_file_is_answered_from_in_the_turn_that_it_is_attached_to(api, model, small):
    conversation, text = api.conversation(profile=small, memory="off"), long_text()
    file = attach(api, conversation, "rules.txt", text)
    assert send(api, conversation, QUESTION, file)["notices"] == []
    asked, answer = api.messages(conversation)
    best = answer["sources"][0]
    assert FACT in best["text"] == text[best["offset"] :][: len(best["text"])]
    assert f'[From file "rules.txt"]\n[1] Text: {best["text"]}' in model.of("turn")[0].text
    where = [best[key] for key in ("kind", "name", "file", "conversation", "message")]
    assert where == ["file", "rules.txt", file, conversation, asked["id"]]


@pytest.mark.one_process
def test_a_file_that_goes_whole_is_cited_by_page_and_not_sent_twice(api, model, small):
    project = project_with(api, {"lease.pdf": lease()})
    request, sources = ask(api, model, api.conversation(profile=small, project=project), QUESTION)
    assert (FACT in request.messages[0]["content"], request.text.count(FACT)) == (True, 1)
    assert '[From file "lease.pdf"]\n[1] Page 2: (see the file itself' in request.messages[-1]["content"]
    found = [(each["name"], each["page"], each["project"], each["text"].strip()) for each in sources]
    assert found[0] == ("lease.pdf", 2, project, FACT)


@pytest.mark.one_process
def test_a_file_is_still_answered_from_once_its_message_has_left_the_window(api, model):
    tiny = api.profile(model, name="Tiny", context_window=2048, tools=False)["id"]
    conversation = api.conversation(profile=tiny)
    send(api, conversation, "Keep this.", attach(api, conversation, "lease.pdf", lease()))
    append(api, conversation, "The cellar door is painted green.", "Noted.")
    bury(api, conversation)
    request, sources = ask(api, model, conversation, QUESTION)
    assert f"] Page 2: {FACT}" in request.messages[-1]["content"]
    assert {each["kind"] for each in sources[:2]} == {"file", "message"}


@pytest.mark.one_process
def test_rows_come_with_their_columns(api, model, small):
    rows = "".join(f"order {number},Lisbon,{number % 97}\n" for number in range(3000))
    project = project_with(api, {"orders.csv": f"order,city,crates\n{rows}"})
    request, _ = ask(api, model, api.conversation(profile=small, project=project), "What about order 2718?")
    records = request.messages[-1]["content"]
    assert "(columns: order,city,crates): " in records
    assert "order 2718,Lisbon,2\n" in records


@pytest.mark.one_process
def test_every_step_of_a_turn_has_the_same_passages(api, model):
    project = project_with(api, {"rules.txt": long_text() * 3})
    profile = api.profile(model, name="Tools", context_window=8192)["id"]
    model.queue(Say(calls=[("read_attachment", {})]))
    conversation = api.conversation(profile=profile, project=project)
    send(api, conversation, QUESTION)
    first, second = model.of("turn")
    assert FACT in first.messages[-1]["content"]
    assert first.messages[-1] in second.messages
    called, answered = (each["sources"] for each in api.messages(conversation) if each["role"] == "assistant")
    assert called == answered != []


def test_a_replaced_or_removed_file_is_gone_from_turns_sources_and_the_database(api, model, small, stack):
    project = project_with(api, {"rules.txt": long_text()})
    earlier = api.conversation(profile=small, project=project)
    assert FACT in ask(api, model, earlier, QUESTION)[0].text
    file = add(api, project, "rules.txt", long_text("The cellar door opens with 9020."))
    request, _ = ask(api, model, api.conversation(profile=small, project=project), QUESTION)
    assert ("9020" in request.text, "4471" in request.text) == (True, False)
    assert api.messages(earlier)[-1]["sources"] == []

    api.delete(f"projects/{project}/files/{file}/")
    request, sources = ask(api, model, api.conversation(profile=small, project=project), QUESTION)
    assert ("9020" in request.text, sources, api.all("search/projects/", q="cellar")) == (False, [], [])
    api.delete(f"projects/{project}/")
    left = f"""result = [FileText.objects.filter(tenant__slug={api.tenant!r}).count(),
        Passage.objects.filter(scope={project!r}).count(), Source.objects.filter(pk={project!r}).count()]"""
    wait_until(lambda: stack.python(left) == [0, 0, 0], "the index to forget")


def test_a_file_that_was_edited_away_or_never_sent_is_not_answered_from(api, model, small):
    conversation = api.conversation(profile=small)
    attach(api, conversation, "draft.txt", long_text("The cellar door opens with 9020."))
    send(api, conversation, QUESTION, attach(api, conversation, "rules.txt", long_text()))
    indexed(api)
    assert "9020" not in model.of("turn")[-1].text

    for fields, expected in (({}, True), ({"attachments": []}, False)):
        asked = api.messages(conversation)[0]["id"]
        api.ended(api.post(f"messages/{asked}/edit/", content=f"Again: {QUESTION}", **fields))
        assert (FACT in model.of("turn")[-1].text) == expected
    assert api.messages(conversation)[-1]["sources"] == []


def test_attachments_leave_the_index_with_an_archive_and_come_back_with_their_sources(
    api, model, small, stack
):
    conversation = api.conversation(profile=small)
    send(api, conversation, QUESTION, attach(api, conversation, "rules.txt", long_text()))
    sources = api.messages(conversation)[-1]["sources"]
    fork = api.post(f"conversations/{conversation}/fork/")["id"]
    indexed(api)
    assert [each["text"] for each in api.messages(fork)[-1]["sources"]] == [each["text"] for each in sources]
    api.delete(f"conversations/{fork}/")

    stored = archive(api, conversation)
    count = f"result = FileText.objects.filter(tenant__slug={api.tenant!r}).count()"
    wait_until(lambda: stack.python(count) == 0, "the text to leave the database")
    api.post(f"archives/{stored}/restore/")
    wait_until(lambda: api.get(f"conversations/{conversation}/")["status"] == "active", "the restore")
    indexed(api)
    assert api.messages(conversation)[-1]["sources"] == sources != []
