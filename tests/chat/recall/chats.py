"""Conversations for tests of recall, made through the API of a running product."""

from tests.support.waiting import wait_until

FILLER = "Item {}. " + "We went over the weather and the traffic once more, at some length. " * 12


def chat(api, *texts, **fields):
    """A conversation in which the user and the assistant said these in turn."""
    conversation = api.conversation(**{"title": "Chat", **fields})
    append(api, conversation, *texts)
    return conversation


def append(api, conversation, *texts):
    for at, text in enumerate(texts):
        api.post(f"conversations/{conversation}/messages/", role=("user", "assistant")[at % 2], content=text)


def bury(api, conversation):
    """Adds more than a window of 2,048 tokens holds."""
    append(api, conversation, *map(FILLER.format, range(8)))


def archive(api, conversation):
    id = api.post(f"conversations/{conversation}/archive/")["id"]
    wait_until(lambda: api.get(f"archives/{id}/")["status"] == "stored", "the archive")
    return id


def indexed(api):
    return wait_until(lambda: not (status := api.get("memory/status/"))["pending"] and status, "the index")


def ask(api, model, conversation, question):
    """The first request of the turn, and the sources of its answer."""
    before = len(model.of("turn"))
    turn = api.say(conversation, question)
    assert turn["status"] == "completed", turn
    return model.of("turn")[before], api.messages(conversation)[-1]["sources"]
