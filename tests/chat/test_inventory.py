import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from chat.conversations import inventory
from profiles.tenants.errors import Refusal


def test_every_model_is_content_or_says_why_it_is_not():
    ours = [
        model
        for model in apps.get_models()
        if model.__module__.startswith(("chat.", "archive.", "xsession."))
    ]

    listed = [model._meta.label for model in inventory.CONTENT] + list(inventory.NOT_CONTENT)

    assert sorted(listed) == sorted(model._meta.label for model in ours)


def test_each_kind_names_real_columns_and_leads_to_its_owner(team):
    chat = team.member.create("conversations/")["id"]
    team.member.create(f"conversations/{chat}/messages/", role="user", content="Hello")

    with team.member.scope():
        found = {
            model.__name__: list(inventory.owned_by(model, team.member.principal.id).values(*content.fields))
            for model, content in inventory.CONTENT.items()
        }
        assert not any(inventory.owned_by(model, team.admin.principal.id) for model in inventory.CONTENT)

    assert {name for name, rows in found.items() if rows} == {"Conversation", "Message"}


@pytest.fixture
def refusing():
    heard = []

    def refuse(sender, fields, **kwargs):
        heard.append((sender.__name__, fields))
        raise Refusal("kept", "It is kept.", status=409)

    inventory.content_changing.connect(refuse)
    yield heard
    inventory.content_changing.disconnect(refuse)


def test_the_hook_runs_before_each_change_and_deletion_and_can_refuse_it(team, refusing):
    person = team.member

    def upload(path):
        file = SimpleUploadedFile("a.txt", b"Words")
        return person.api.post(f"/api/v1/{path}", {"file": file}, format="multipart")

    chat = f"conversations/{person.create('conversations/', session_id='s')['id']}/"
    rule = f"constraints/{person.create(chat + 'constraints/', text='Be brief.')['id']}/"
    project = f"projects/{person.create('projects/', name='P')['id']}/"
    prompt = f"prompts/{person.create('prompts/', name='P', text='T')['id']}/"
    file, draft = upload(project + "files/").json()["id"], upload(chat + "attachments/").json()["id"]
    assert person.api.patch(f"/api/v1/{chat}", {"pinned": True}).status_code == 200
    assert refusing == []

    for path, changes in [
        (chat, {"system_prompt": "New"}),
        (rule, {"text": "New"}),
        (project, {"rules": ["New"]}),
        (prompt, {"text": "New"}),
        ("sessions/s/", {"objective": "New"}),
    ]:
        before = person.api.get(f"/api/v1/{path}").json()
        assert person.api.patch(f"/api/v1/{path}", changes).status_code == 409
        assert refusing[-1][1] == list(changes)
        assert person.api.delete(f"/api/v1/{path}").status_code == 409
        assert person.api.get(f"/api/v1/{path}").json() == before
    assert (
        person.api.post("/api/v1/sessions/s/reports/", {"summary": "S", "progress": "half"}).status_code
        == 409
    )
    assert person.api.delete(f"/api/v1/{project}files/{file}/").status_code == 409
    assert upload(project + "files/").status_code == 409
    assert person.api.delete(f"/api/v1/{chat}attachments/{draft}/").status_code == 409
