import pytest

from tests.chat.recall.chats import archive, ask, chat, indexed
from tests.support.embedder import ScriptedEmbedder
from tests.support.waiting import wait_until

PUPPY, SEDAN = "We named the puppy Bruno.", "The sedan needs new tyres."


@pytest.fixture
def embedder():
    with ScriptedEmbedder() as scripted:
        yield scripted


def choose(api, embedder):
    profile = api.post("profiles/", name="Vectors", kind="embedding", base_url=embedder.url, model="e")["id"]
    api.patch("memory/", memory="personal", embedding_profile=profile)
    return profile


def test_meaning_finds_what_words_do_not_and_only_the_choosers_text_is_sent(stack, api, model, embedder):
    chat(api, PUPPY)
    archive(api, chat(api, SEDAN))
    chat(api, "A private matter.", recallable=False)
    chat(api, "Another private matter.", memory="off")
    chat(stack.client("member", tenant=api.tenant), "A teammate's matter.")
    choose(api, embedder)
    indexed(api)
    assert sorted(embedder.texts) == [SEDAN, PUPPY]
    for question, wanted in (("What is my dog called?", PUPPY), ("Is the car fine?", SEDAN)):
        assert ask(api, model, chat(api), question)[1][0]["text"] == wanted
    ask(api, model, chat(api, recallable=False), "A private question about my dog?")
    indexed(api)
    assert "private" not in str(embedder.texts)
    owner = api.get("me/")["id"]
    metered = f"ModelCall.objects.filter(principal={owner!r}, purpose='embedding')"
    assert stack.python(f"result = sum(call.prompt_tokens for call in {metered})") == 7 * len(embedder.texts)

    api.patch("memory/", embedding_profile=None)
    kept = f"result = Vector.objects.filter(passage__scope={owner!r}).count()"
    kept += f" + Sketch.objects.filter(scope={owner!r}).count()"
    wait_until(lambda: stack.python(kept) == 0, "the vectors to go")


@pytest.mark.parametrize("trouble", ["down", "silent"])
def test_words_take_over_and_the_vectors_follow_later(api, model, embedder, trouble):
    chat(api, PUPPY)
    profile = choose(api, embedder)
    indexed(api)
    if trouble == "down":
        embedder.status = 401
    else:
        embedder.answering.clear()
    assert ask(api, model, chat(api), "Who is Bruno?")[1][0]["text"] == PUPPY
    assert api.get("memory/status/")["pending_embeddings"] > 0
    if trouble == "down":
        assert "Not today" in wait_until(lambda: api.get("memory/status/")["embedding_error"])
    embedder.status = 200
    embedder.answering.set()
    api.patch("memory/", embedding_profile=profile)
    assert indexed(api)["embedding_error"] is None


def test_nothing_goes_to_an_address_that_the_person_did_not_choose(api, model, embedder):
    profile = choose(api, embedder)
    with ScriptedEmbedder() as elsewhere:
        api.patch(f"profiles/{profile}/", base_url=elsewhere.url)
        chat(api, PUPPY)
        assert ask(api, model, chat(api), "Who is Bruno?")[1][0]["text"] == PUPPY
        assert "address has changed" in indexed(api)["embedding_error"]
        assert elsewhere.texts == []
        api.patch("memory/", embedding_profile=profile)
        indexed(api)
        assert PUPPY in elsewhere.texts


def test_only_an_embedding_profile_of_ones_own_reach_can_be_chosen(stack, api, embedder):
    theirs = choose(stack.client(), embedder)
    for profile in (theirs, api.all("profiles/")[0]["id"]):
        assert (
            "embedding_profile"
            in api.request("PATCH", "memory/", json={"embedding_profile": profile}).json()["fields"]
        )
