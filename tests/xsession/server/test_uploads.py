"""A request's body, from the socket to the view."""

import json
import random
import resource
import shutil
import socket
from types import SimpleNamespace

import psutil
import pytest

from tests.archive.imports.exports import chatgpt, encoded
from tests.archive.imports.test_imports import outcome
from tests.support.waiting import wait_until
from xsession.server.uploads import KEPT_FREE, Spool

pytestmark = pytest.mark.one_process

LIMIT = 3 * 2**20


@pytest.fixture(scope="module")
def limited(build_stack, tmp_path_factory):
    """Its system's temporary folder is `stack.temporary`."""
    temporary = tmp_path_factory.mktemp("system")
    limits = dict.fromkeys(("XSESSION_MAX_IMPORT_BYTES", "XSESSION_MAX_ATTACHMENT_BYTES"), str(LIMIT))
    stack = build_stack(TMPDIR=str(temporary), **limits)
    stack.temporary = temporary
    (stack.data / ".upload-of-a-killed-server").write_text("left")
    try:
        yield stack.start()
        assert "Traceback" not in stack.log()
    finally:
        stack.close()


def spools(stack):
    return list(stack.data.glob(".upload-*"))


def test_an_import_of_exactly_the_limit_is_taken_and_one_byte_more_is_not(limited):
    api, export = limited.client(), encoded([chatgpt()]).ljust(LIMIT)
    assert outcome(api, export) == ("completed", 1, 0)
    refused = api.request("POST", "imports/", files={"file": export + b" "})
    assert (refused.status_code, refused.json()["limit"]) == (413, LIMIT)
    wait_until(lambda: not spools(limited), "the spools to go")


def test_an_attachment_of_exactly_the_limit_comes_back_as_it_was(limited):
    api, text = limited.client(), random.Random(1).randbytes(LIMIT // 2).hex().encode()
    path = f"conversations/{api.conversation()}/attachments/"
    file = api.call("POST", path, files={"file": ("a.txt", text)})["id"]
    assert api.request("GET", f"{path}{file}/").content == text
    assert api.request("POST", path, files={"file": ("a.txt", text + b"0")}).status_code == 413
    after = api.request("POST", path, files=[("file", ("a.txt", text)), ("other", ("b.txt", b"b"))])
    assert list(after.json()["fields"]) == ["other"]


def test_an_upload_is_one_file_in_the_data_folder_which_the_storage_takes_over(limited):
    api, export = limited.client(), encoded([chatgpt()]).ljust(LIMIT)
    body = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n%s\r\n--b--\r\n' % export
    head = (
        f"POST /api/v1/imports/ HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {api.token}\r\n"
        f"Content-Type: multipart/form-data; boundary=b\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    wait_until(lambda: not spools(limited), "earlier spools to go")
    with socket.create_connection(("127.0.0.1", limited.port), timeout=60) as abandoned:
        abandoned.sendall(head.encode() + body[:-1])
        wait_until(lambda: spools(limited), "the spool")
    wait_until(lambda: not spools(limited), "the abandoned spool to go")

    server = psutil.Process(limited.worker.pid)
    with socket.create_connection(("127.0.0.1", limited.port), timeout=60) as connection:
        connection.sendall(head.encode() + body[:-1])
        [spool] = wait_until(lambda: spools(limited), "the spool")
        with spool.open("rb") as same_file:
            assert not [each for each in server.open_files() if str(limited.temporary) in each.path]
            connection.sendall(body[-1:])
            assert connection.recv(12) == b"HTTP/1.1 202"
            assert same_file.read() == export
    assert list(limited.temporary.iterdir()) == []


def test_a_chunked_body_is_read_and_not_taken_for_empty(limited):
    pieces = iter([json.dumps({"title": "Chunked"}).encode()])
    made = limited.client().request(
        "POST", "conversations/", data=pieces, headers={"Content-Type": "application/json"}
    )
    assert made.json()["title"] == "Chunked"


def test_an_upload_that_the_disk_cannot_take_gets_a_clear_error(limited):
    api, server = limited.client(), psutil.Process(limited.worker.pid)
    before = server.rlimit(resource.RLIMIT_FSIZE)
    server.rlimit(resource.RLIMIT_FSIZE, (LIMIT - 1000, before[1]))
    try:
        refused = api.request("POST", "imports/", files={"file": b" " * LIMIT})
    finally:
        server.rlimit(resource.RLIMIT_FSIZE, before)
    assert (refused.status_code, refused.json()["code"], spools(limited)) == (503, "storage_error", [])


def test_an_upload_leaves_room_for_the_database(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(total=2**40, free=KEPT_FREE + 5))
    with Spool() as spool:
        spool.write(b"12345")
        with pytest.raises(OSError, match="No space"):
            spool.write(b"123456")


def test_a_body_over_the_limit_that_arrives_with_its_headers_gets_the_reason(stack):
    head = b"POST /api/v1/imports/ HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 99999999999\r\n\r\n"

    with socket.create_connection(("127.0.0.1", stack.port), timeout=60) as connection:
        connection.sendall(head + b"the start of the body")
        assert connection.recv(4096).startswith(b"HTTP/1.1 413")
