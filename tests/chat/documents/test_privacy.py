"""Whose files a turn, a search and an answer's sources can reach."""

import pytest

from tests.chat.documents.library import FACT, QUESTION, attach, long_text, project_with, send
from tests.chat.recall.chats import ask, indexed


@pytest.fixture
def small(api, model):
    return api.profile(model, name="Small", context_window=8192, tools=False, shared=True)["id"]


@pytest.fixture
def mate(api, stack):
    return stack.client("member", tenant=api.tenant)


def share(api, what, person, **fields):
    return api.post(f"{what}/shares/", member=person.get("me/")["id"], **fields)["id"]


def test_revoking_a_share_ends_retrieval_search_and_sources_at_once(api, mate, model, small):
    project = project_with(api, {"rules.txt": long_text()})
    assert mate.all("search/projects/", q="cellar") == []
    given = share(api, f"projects/{project}", mate)
    answered, later = (mate.conversation(profile=small, project=project) for _ in range(2))
    request, sources = ask(mate, model, answered, QUESTION)
    assert FACT in request.text
    assert FACT in sources[0]["text"]
    assert len(mate.all("search/projects/", q="cellar")) == 1

    api.delete(f"projects/{project}/shares/{given}/")
    request, sources = ask(mate, model, later, QUESTION)
    assert ("4471" in request.text, "rules.txt" in request.text, sources) == (False, False, [])
    assert mate.messages(answered)[-1]["sources"] == []
    assert (
        mate.all("search/projects/", q="cellar")
        == mate.all("search/projects/", q="cellar", project=project)
        == []
    )


@pytest.mark.one_process
def test_a_shared_or_forked_chat_shows_a_projects_files_only_to_those_who_may_use_it(api, mate, model, small):
    project = project_with(api, {"rules.txt": long_text()})
    conversation = api.conversation(profile=small, project=project)
    share(api, f"conversations/{conversation}", mate)
    with mate.socket(conversation) as socket:
        _, sources = ask(api, model, conversation, QUESTION)
        socket.until("turn.ended")
    fork = mate.post(f"conversations/{conversation}/fork/")["id"]
    journal = api.request("GET", f"conversations/{conversation}/journal/")
    seen = [socket.frames, mate.messages(conversation), mate.messages(fork), journal.text]
    assert journal.ok
    assert sources[0]["name"] == "rules.txt"
    assert [word for word in ("4471", "rules.txt", sources[0]["file"]) if word in str(seen)] == []
    mate.patch(f"conversations/{fork}/", profile=small)
    assert "4471" not in ask(mate, model, fork, QUESTION)[0].text

    share(api, f"projects/{project}", mate)
    assert mate.messages(conversation)[-1]["sources"] == sources


def test_only_its_owners_personal_memory_reaches_another_chats_file(api, mate, model, small, stack):
    holder = api.conversation(profile=small)
    send(api, holder, "Keep this.", attach(api, holder, "rules.txt", long_text()))
    share(api, f"conversations/{holder}", mate)
    outsider = stack.client()
    outsider.profile(model)
    for person, memory in ((api, "conversation"), (mate, "personal"), (outsider, "personal")):
        conversation = person.conversation(memory=memory, **{} if person is outsider else {"profile": small})
        send(
            person, conversation, QUESTION, attach(person, conversation, "own.txt", "The attic door is ajar.")
        )
        indexed(person)
        assert "4471" not in model.of("turn")[-1].text
        assert len(person.all("search/", q="4471")) == (person is api)

    personal = api.conversation(profile=small, memory="personal")
    request, sources = ask(api, model, personal, QUESTION)
    assert FACT in request.text
    assert holder in [each["conversation"] for each in sources if "file" in each]
    share(api, f"conversations/{personal}", mate)
    assert mate.messages(personal)[-1]["sources"] == []
    api.patch(f"conversations/{holder}/", recallable=False)
    assert "4471" not in ask(api, model, api.conversation(profile=small, memory="personal"), QUESTION)[0].text
