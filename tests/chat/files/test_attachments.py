import base64
import codecs
import hashlib
import io

import pytest
from PIL import Image

from chat.files.extraction import extract
from profiles.tenants.errors import Refusal
from tests.support.files import at, pdf, png, run, word
from tests.support.model import Fail, Say
from tests.support.waiting import wait_until


def attach(api, conversation, name, data):
    return api.call("POST", f"conversations/{conversation}/attachments/", files={"file": (name, data)})["id"]


def say(api, conversation, content, *attachments):
    turn = api.ended(
        api.post(f"conversations/{conversation}/turns/", content=content, attachments=attachments)
    )
    assert turn["status"] == "completed", turn
    return turn


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (codecs.BOM_UTF8 + "a;b\r\nİ;中\r\n".encode(), "a;b\nİ;中\n"),
        (pdf(at(20, 100, "Rent is due")), "[Page 1]\nRent is due"),
        (word(f"<p>{run('Terms')}</p>"), "Terms"),
    ],
    ids=["csv", "pdf", "docx"],
)
def test_a_document_is_known_by_its_content(data, text):
    file = extract("C:\\Users\\me\\report.png", io.BytesIO(data))
    assert (file.name, file.kind, file.text) == ("report.png", "document", text)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"MZ\0\0", "not text"),
        (b"%PDF-1.4 broken", "damaged"),
        (png()[:-30], "damaged"),
        (b" \n", "no text"),
        (b"x" * 2001, "2,000"),
    ],
    ids=["program", "pdf", "png", "empty", "large"],
)
def test_a_file_that_cannot_be_read_names_the_cause(settings, data, cause):
    settings.XSESSION_MAX_ATTACHMENT_BYTES = 2000
    with pytest.raises(Refusal, match=cause):
        extract("file", io.BytesIO(data))


def test_a_large_document_is_an_excerpt_that_the_model_can_search_and_read(api, model):
    conversation = api.conversation(title="Lease")
    text = "Never sublet the flat.\n" + "Some ordinary clause.\n" * 20_000 + "The key code is 4471.\n"
    model.queue(
        Say(
            calls=[
                ("read_attachment", {"query": "key CODE"}),
                ("read_attachment", {"name": " LEASE.txt", "offset": len(text) - 22}),
            ]
        )
    )
    say(api, conversation, "How do I get in?", attach(api, conversation, "lease.txt", text.encode()))

    first, second = model.of("turn")
    assert "Never sublet" in first.text
    assert "4471" not in first.text
    assert f"of {len(text)} characters" in first.text
    assert ["4471" in message["content"] for message in second.messages[-2:]] == [True, True]
    context = api.get(f"conversations/{conversation}/context/")
    assert (context["constraints"], 0.3 < context["pressure"] < 0.75) == ([], True)


def test_an_image_goes_scaled_down_to_a_model_that_takes_it(api, model):
    conversation = api.conversation(title="Picture")
    say(api, conversation, "", attach(api, conversation, "a.png", png(size=(3136, 100))))
    url = model.of("turn")[0].messages[0]["content"][1]["image_url"]["url"]
    assert Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).size == (1568, 50)

    model.queue(Fail(400, "This model does not support image input."))
    assert [notice["code"] for notice in say(api, conversation, "Again")["notices"]] == ["images_unsupported"]
    turn = say(api, conversation, "And this?", attach(api, conversation, "b.png", png()))
    assert [notice["code"] for notice in turn["notices"]] == ["images_unsupported"]
    assert "[Image b.png: you cannot see images]" in model.of("turn")[-1].text


def test_files_follow_an_edit_a_fork_an_archive_and_a_deletion(api, stack, model):
    page = b"<script>alert(1)</script>" + bytes(range(32, 127)) * 5000
    conversation = api.conversation(title="Files")
    say(api, conversation, "Look", attach(api, conversation, 'ü "x".html', page))
    api.ended(api.post(f"messages/{api.messages(conversation)[0]['id']}/edit/", content="Look again"))
    fork = api.post(f"conversations/{conversation}/fork/")["id"]
    api.delete(f"conversations/{conversation}/")
    before = api.get(f"conversations/{fork}/request/")
    archive = api.post(f"conversations/{fork}/archive/")["id"]
    wait_until(lambda: api.get(f"archives/{archive}/")["status"] == "stored")
    assert not list(stack.data.glob(f"archives/*/files/{hashlib.sha256(page).hexdigest()}.*"))
    api.post(f"archives/{archive}/restore/")
    wait_until(lambda: api.all("conversations/"))

    [file] = api.messages(fork)[0]["attachments"]
    served = api.request("GET", f"conversations/{fork}/attachments/{file['id']}/")
    assert (served.content, served.headers["Content-Type"]) == (page, "application/octet-stream")
    assert served.headers["Content-Disposition"].startswith("attachment")
    assert api.get(f"conversations/{fork}/request/") == before
    assert "<script>" in before["messages"][0]["content"]


def test_a_refused_turn_leaves_its_file_for_the_next(api):
    conversation, other = api.conversation(title="A"), api.conversation(title="B")
    file = attach(api, conversation, "a.txt", b"Hello")

    def post(to, content):
        return api.request(
            "POST", f"conversations/{to}/turns/", json={"content": content, "attachments": [file]}
        ).status_code

    assert (post(other, "Hi"), post(conversation, "7 " * 40_000)) == (400, 413)
    say(api, conversation, "Hi", file)
    assert api.messages(conversation)[0]["attachments"][0]["id"] == file
