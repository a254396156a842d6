import hashlib
import io
import json
import re
import struct
import subprocess
import warnings
import zipfile
import zlib

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from archive.cases import pruning
from archive.cases.verification import verify
from archive.holds import holds
from archive.retention.models import GatewayRecord
from chat.files import blobs
from chat.models import Attachment
from profiles import storage
from profiles.audit.verify import verify_chain
from tests.archive.cases.conftest import say, send, upload
from tests.archive.retention import desk
from tests.archive.sample import AWKWARD, SECRET
from tests.support import cases, files, moves
from tests.support.needs import need
from tests.support.stack import XSESSION, clean_environment
from xsession import verify_bundle


def exported(person, **terms):
    return cases.unzipped(cases.export(person, cases.search(person, **terms)))


def packed(members):
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(file := io.BytesIO(), "w") as bundle:
        for name, data in members:
            bundle.writestr(name, data)
    return file


def test_it_holds_the_whole_conversation_its_project_and_its_files_and_nothing_else(team, chat):
    member, document, picture = team.member, files.word(f"<p>{files.run('Terms of sale')}</p>"), files.png()
    project = member.create("projects/", name="Deal", system_prompt="Think like a seller.")["id"]
    upload(member, f"projects/{project}/files/", "../Terms: 1.docx", document)
    member.api.patch(chat.url, {"project": project})
    send(member, chat.id, "Look", upload(member, f"conversations/{chat.id}/attachments/", "a.png", picture))
    member.create(f"projects/{project}/shares/", member=str(team.teammate.principal.id))
    say(team.teammate, team.teammate.create("conversations/", project=project)["id"], f"Private {SECRET}")
    desk.chat(member, text="Private too")
    folder, terms = f"conversations/{chat.id}/", {"query": SECRET, "members": [str(member.principal.id)]}

    live = exported(team.auditor, **terms)
    moves.archive(member, chat.id)
    bundle = exported(team.auditor, **terms)

    def unmarked(members):
        inside = {name: data for name, data in members.items() if "/" in name}
        return {name: re.sub(rb"\[[0-9a-f]{8}\]", b"", data) for name, data in inside.items()}

    assert unmarked(bundle) == unmarked(live)
    transcript = bundle[f"{folder}conversation.txt"].decode()
    for text in (
        "Be brief.",
        AWKWARD,
        "Is it late?",
        "not in the current version",
        "follows message 4",
        member.email,
    ):
        assert text in transcript
    assert "files/002-a.png" in transcript
    assert bundle[f"{folder}files/001-notes.txt"] == SECRET.encode()
    assert bundle[f"{folder}files/002-a.png"] == picture
    assert b"room 42" in bundle[f"{folder}details.txt"]
    assert b"Think like a seller." in bundle[f"projects/{project}/project.txt"]
    assert bundle[f"projects/{project}/files/001-Terms_ 1.docx"] == document
    assert b"Terms of sale" in bundle[f"projects/{project}/files-as-read/001-Terms_ 1.docx.txt"]
    everything = b"".join(bundle.values())
    assert [text for text in (b"Private", b"teammate", b"sk-never") if text in everything] == []
    assert "MISSING.txt" not in bundle


def test_what_a_hold_kept_is_found_and_exported(team):
    member = team.member
    project = member.create("projects/", name="Deal", system_prompt="Left behind")["id"]
    file = upload(member, f"projects/{project}/files/", "memo.txt", b"Shred the walrus memo")
    chat = member.create("conversations/", system_prompt="Deny the walrus", project=project)["id"]
    prompt = member.create("prompts/", name="P", text="A walrus prompt")["id"]
    with member.scope():
        holds.place_hold(actor=team.admin.actor, member_id=member.principal.id, reason="Suit")
        request, text = io.BytesIO(b'{"messages": []}'), io.BytesIO(b"user: Where is the walrus?")
        with (
            blobs.reserved(member.tenant_id, request) as original,
            blobs.reserved(member.tenant_id, text) as read,
        ):
            call = GatewayRecord.objects.create(
                tenant_id=member.tenant_id,
                owner=member.principal,
                original=original,
                extracted=read,
                content="Here",
            )
    case = cases.search(team.admin, query='"walrus prompt"')
    member.api.patch(f"/api/v1/conversations/{chat}/", {"system_prompt": "Be kind", "project": None})
    member.api.delete(f"/api/v1/projects/{project}/files/{file}/")
    member.api.delete(f"/api/v1/prompts/{prompt}/")
    pruning.prune()

    [hit] = cases.hits(team.admin, case)
    assert "A walrus prompt" in team.admin.api.get(f"{case}hits/{hit['id']}/").text
    case = cases.search(team.admin, query="walrus", members=[str(member.principal.id)])
    hits, bundle = cases.hits(team.admin, case), cases.unzipped(cases.export(team.admin, case))
    assert {(hit["kind"], hit["kept"]) for hit in hits} == {
        ("conversation", "changed"),
        ("project_file", "deleted"),
        ("prompt", "deleted"),
        ("gateway_call", ""),
    }
    for hit in hits:
        first = team.admin.api.get(f"{case}hits/{hit['id']}/").json()["entries"][0]
        assert first["is_hit"]
        assert any(part["matches"] for part in first["parts"])
    assert b"Deny the walrus" in bundle[f"conversations/{chat}/details.txt"]
    assert bundle[f"projects/{project}/files/001-memo.txt"] == b"Shred the walrus memo"
    assert b"A walrus prompt" in bundle[f"prompts/{prompt}/prompt.txt"]
    assert b"Where is the walrus?" in bundle[f"gateway-calls/{call.id}/gateway-call.txt"]
    assert bundle[f"gateway-calls/{call.id}/files/001-request.json"] == b'{"messages": []}'


def test_of_a_colleagues_project_it_holds_only_the_members_own_files(team):
    guest = str(team.teammate.principal.id)
    project = team.member.create("projects/", name="Private", system_prompt="Private walrus")["id"]
    team.member.create(f"projects/{project}/shares/", member=guest, access="write")
    upload(team.member, f"projects/{project}/files/", "a.txt", b"Private walrus")
    upload(team.teammate, f"projects/{project}/files/", "b.txt", b"The guest's walrus")

    bundle = exported(team.admin, query="walrus", members=[guest])

    assert bundle[f"projects/{project}/files/001-b.txt"] == b"The guest's walrus"
    assert b"Private" not in b"".join(bundle.values())


@pytest.mark.one_process
def test_a_lost_file_is_named_and_its_conversation_is_exported(team, chat):
    case = cases.search(team.admin, query="docker")
    storage.delete(Attachment.objects.get().original.file)
    bundle = cases.unzipped(cases.export(team.admin, case))
    assert b"missing or damaged" in bundle["MISSING.txt"]
    assert b"Never use Docker" in bundle[f"conversations/{chat.id}/conversation.txt"]


@pytest.mark.one_process
def test_any_changed_added_or_missing_file_fails(team):
    desk.chat(team.member)
    case = cases.search(team.admin, query="marmalade")
    bundle = cases.unzipped(cases.export(team.admin, case))
    manifest, whole = (
        json.loads(bundle["manifest.json"]),
        verify(packed([("conversations/", b""), *bundle.items()])),
    )

    assert (whole.problems, whole.signer) == ([], team.admin.api.get(case).json()["signer"])
    assert manifest["query"]["words"] == "marmalade"
    assert manifest["audit_head"]["hash"] == verify_chain(team.admin.tenant_id).head
    for name, data in bundle.items():
        rest = [member for member in bundle.items() if member[0] != name]
        for instead in (
            [],
            [(name, data + b"\n")],
            [(name, data[:-1] + bytes([data[-1] ^ 1]))],
            [(name, b"x"), (name, data)],
        ):
            assert verify(packed(rest + instead)).problems, name
    assert verify(packed([*bundle.items(), ("more.txt", b"")])).problems == ["Added: 'more.txt'"]
    assert verify(io.BytesIO(packed(bundle.items()).getvalue()[:-40])).problems


@pytest.mark.one_process
def test_the_command_needs_no_server_and_tells_another_signer(team, tmp_path, capsys):
    need("openssl"), need("jq")
    desk.chat(team.member)
    case = cases.search(team.admin)
    (file := tmp_path / "case.zip").write_bytes(cases.export(team.admin, case))
    signer, bundle = team.admin.api.get(case).json()["signer"], cases.unzipped(file.read_bytes())
    environment = clean_environment() | {"XSESSION_DATA_DIR": str(tmp_path / "data")}

    printed = subprocess.check_output([*XSESSION, "verify-bundle", file], env=environment, text=True)

    assert signer in printed
    assert not (tmp_path / "data").exists()
    with zipfile.ZipFile(file) as opened:
        opened.extractall(tmp_path / "out")
    script = "\n".join(re.findall(r"^  ((?:openssl|jq) .*)", bundle["README.txt"].decode(), re.MULTILINE))
    assert signer in subprocess.check_output(["bash", "-ec", script], cwd=tmp_path / "out", text=True)

    key, manifest = Ed25519PrivateKey.generate(), json.loads(bundle["manifest.json"])
    form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    bundle["signer.pem"] = key.public_key().public_bytes(*form)
    manifest["files"][-1]["sha256"] = hashlib.sha256(bundle["signer.pem"]).hexdigest()
    bundle["manifest.json"] = json.dumps(manifest).encode()
    bundle["manifest.sig"] = key.sign(bundle["manifest.json"])
    assert verify_bundle.main([str(file), "--signer", f" {signer.upper()} "]) == 0
    file.write_bytes(packed(bundle.items()).getvalue())
    assert verify_bundle.main([str(file), "--signer", signer]) == 1
    assert "another key" in capsys.readouterr().out
    assert verify_bundle.main([str(tmp_path / "absent.zip")]) == 1


def test_a_file_that_would_unpack_under_another_name_is_a_change(team):
    desk.chat(team.member)
    bundle, renamed = exported(team.auditor), zipfile.ZipInfo("hits.csv")
    unicode_path = struct.pack("<BL", 1, zlib.crc32(b"hits.csv")) + b"contents.csv"
    renamed.extra = struct.pack("<HH", 0x7075, len(unicode_path)) + unicode_path

    changed = packed((renamed if name == "hits.csv" else name, data) for name, data in bundle.items())

    assert verify(changed).problems == ["Changed: 'hits.csv' unpacks as 'contents.csv'"]


def test_encrypted_archives_and_files_are_searched_and_exported_plain(team, chat, settings):
    settings.XSESSION_ENCRYPT_FILES = True
    id, document = chat.id, files.word(f"<p>{files.run('Terms of sale')}</p>")
    send(team.member, id, "Look", upload(team.member, f"conversations/{id}/attachments/", "a.docx", document))
    with team.member.scope():
        assert storage.key_of(Attachment.objects.get(name="a.docx").original.file)

    live = exported(team.auditor, query="sale")
    assert moves.archive(team.member, id)["status"] == "stored"

    for bundle in (live, exported(team.auditor, query="sale")):
        assert document in bundle.values()
        assert b"Is it late?" in bundle[f"conversations/{id}/conversation.txt"]
        assert "MISSING.txt" not in bundle
        assert verify(packed(bundle.items())).problems == []
