"""An answer that was cut and continued is one answer wherever it is read whole."""

from tests.support.model import Say

PARTS = ["Run:\n\n```python\nfirst = 1\n", "```python\nsecond = ", "2\n```\n\nDone."]
WHOLE = "Run:\n\n```python\nfirst = 1\nsecond = 2\n```\n\nDone."


def test_it_is_one_in_the_markdown_export_in_compare_and_in_a_sent_rating(api, model):
    chat = api.conversation(title="Code")
    model.queue(Say(PARTS[0], finish="length"), Say(PARTS[1], finish="length"), PARTS[2], "Next.", "Other.")
    api.say(chat, "How?")
    for _ in range(2):
        api.ended(api.post(f"conversations/{chat}/continue/"))
    api.say(chat, "And then?")
    answer = api.messages(chat)[1]["id"]

    export = api.request("GET", f"conversations/{chat}/export/?format=markdown").text
    assert (WHOLE in export, export.count("## Assistant")) == (True, 2)

    api.ended(api.post(f"messages/{answer}/regenerate/"))
    answers = api.get(f"messages/{answer}/answers/")["answers"]
    assert [[part["content"] for part in (each, *each["continuations"])] for each in answers] == [
        PARTS,
        ["Other."],
    ]

    api.call("PUT", f"ratings/{answer}/", {"value": "up", "send_text": True})
    assert [row["answer"] for row in api.all("ratings/sent/")] == [WHOLE]
