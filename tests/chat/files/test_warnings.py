"""What was not read, or will not fit, is told to the user and the model, and stays with the file."""

import io
import zipfile

from tests.support.files import SCANNED, at, pdf
from tests.support.waiting import wait_until

LEASE = pdf(at(50, 700, "The signed terms follow."), SCANNED)
UNREAD = "Not read, being a scan or a picture: page 2. Attach such a page as an image."


def upload(api, url, name, data):
    return api.call("POST", url, files={"file": (name, data)})


def test_warnings_reach_the_user_and_the_model_and_outlast_an_archive(api, model):
    url = f"conversations/{api.conversation(title='Lease')}/"
    file = upload(api, f"{url}attachments/", "lease.pdf", LEASE)
    assert file["warnings"] == [UNREAD]

    api.ended(api.post(f"{url}turns/", content="Signed?", attachments=[file["id"]]))
    assert f"[About this file: {UNREAD}]\n[Page 1]" in model.of("turn")[0].text

    archive = api.post(f"{url}archive/")["id"]
    wait_until(lambda: api.get(f"archives/{archive}/")["status"] == "stored")
    api.post(f"archives/{archive}/restore/")
    wait_until(lambda: api.all("conversations/"))
    read = api.get(f"{url}attachments/{file['id']}/text/")
    assert (read["warnings"], read["next_offset"]) == ([UNREAD], None)
    assert read["text"].startswith("[Page 1]\nThe signed terms follow.")


def test_a_file_that_fits_alone_may_not_fit_beside_another(api):
    url = f"conversations/{api.conversation(title='Long')}/attachments/"
    text = "é and so on " * 15_000
    long = upload(api, url, "long.txt", text.encode())
    fitting = int(long["warnings"][0].split()[3].replace(",", ""))
    short = upload(api, url, "short.txt", text[: fitting - 100].encode())

    together = api.post(f"{url}check/", attachments=[short["id"], long["id"]])

    assert short["warnings"] == []
    assert [file["warnings"][0][:14] for file in together] == ["Only the first"] * 2
    first = api.get(f"{url}{long['id']}/text/")
    assert first["text"] + api.get(f"{url}{long['id']}/text/?offset={first['next_offset']}")["text"] == text


def test_a_project_files_warnings_go_through_an_export(api, stack):
    url = f"projects/{api.post('projects/', name='Flat')['id']}/files/"
    assert upload(api, url, "lease.pdf", LEASE)["warnings"] == [UNREAD]
    export, other = api.request("GET", "export/").content, stack.client("member", tenant=api.tenant)
    assert "xsession.json" in zipfile.ZipFile(io.BytesIO(export)).namelist()

    upload(other, "imports/", "export.zip", export)
    wait_until(lambda: other.all("projects/"))

    url = f"projects/{other.all('projects/')[0]['id']}/files/"
    assert other.get(f"{url}{other.all(url)[0]['id']}/text/")["warnings"] == [UNREAD]
