"""A conversation that has grown since its import gets what it gained, and loses nothing."""

import random

import pytest

from archive.imports import extending, importer
from archive.imports.waiting import run_or_await
from archive.models import ImportLink
from chat.models import Conversation, Job, Message
from tests.archive.imports.exports import T, encoded, gpt_line, gpt_message, picture_part, zipped
from tests.archive.imports.running import counts, imported, only_chat, path_of, said
from tests.support.files import png

FIRST = ("Always answer in French.", "Oui")
GROWN = (*FIRST, "Always answer in German.", "Ja")


def rules(person):
    found = person.api.get(f"/api/v1/conversations/{only_chat(person).id}/constraints/").json()
    return sorted(rule["text"] for rule in found["results"])


def archive(person):
    person.create(f"conversations/{only_chat(person).id}/archive/")
    with person.scope():
        list(run_or_await(Job.objects.filter(kind="archive")))


def test_it_is_extended_once_and_an_older_export_changes_nothing(member):
    imported(member, [gpt_line(*FIRST)])
    before = [message.id for message in path_of(member)]
    member.api.patch(f"/api/v1/conversations/{only_chat(member).id}/", {"title": "Mine"})

    account = imported(member, [gpt_line(*GROWN)])

    assert (counts(account), account["arrived"]["messages"]) == ((1, 1, 0), 2)
    assert [counts(imported(member, [gpt_line(*again)])) for again in (GROWN, FIRST)] == [(0, 0, 1)] * 2
    assert (said(member), only_chat(member).title) == (list(GROWN), "Mine")
    assert [message.id for message in path_of(member)[:2]] == before
    assert "Always answer in German." in rules(member)
    assert [message.author_id for message in path_of(member)] == [member.principal.id, None] * 2


def test_one_that_went_on_here_too_keeps_its_head_and_gets_another_version(member):
    imported(member, [gpt_line(*FIRST)])
    member.create(f"conversations/{only_chat(member).id}/messages/", role="user", content="Here")

    for later in (GROWN, (*GROWN, "More")):
        [problem] = imported(member, [gpt_line(*later)])["problems"]
        assert (problem["message"], said(member)) == (extending.BOTH_WENT_ON, [*FIRST, "Here"])
    assert rules(member) == [FIRST[0]]
    with member.scope():
        assert Message.objects.get(content=GROWN[2]).parent_id == path_of(member)[1].id


def test_an_archived_one_is_restored_only_if_it_has_grown(member):
    imported(member, [gpt_line(*GROWN)])
    archive(member)
    assert (counts(imported(member, [gpt_line(*FIRST)])), only_chat(member).status) == ((0, 0, 1), "archived")
    assert counts(imported(member, [gpt_line(*GROWN, "More")])) == (1, 1, 0)
    assert said(member) == [*GROWN, "More"]


def test_a_busy_one_is_named_and_not_copied(member, monkeypatch):
    monkeypatch.setattr(importer, "BUSY_SECONDS", 0)
    member.profile()
    imported(member, [gpt_line(*FIRST)])
    member.create(f"conversations/{only_chat(member).id}/turns/", content="Wait")

    [problem] = imported(member, [gpt_line(*GROWN)])["problems"]

    assert ("Import the file again" in problem["message"], said(member)) == (True, [*FIRST, "Wait"])


def test_what_release_010_imported_is_found_and_gets_what_that_dropped(member):
    imported(member, [gpt_line("Where?", "Stay in.")])
    with member.scope():
        ImportLink.objects.all().delete()
    context = {"author": {"role": "user"}, "content": {"user_instructions": "Use metres."}}
    answer = gpt_message("assistant", 'Stay in \ue200entity\ue202["city","Porto"]\ue201.')

    assert counts(imported(member, [gpt_line(context, gpt_message("user", "Where?"), answer)])) == (1, 1, 0)
    assert (said(member), "Use metres." in only_chat(member).system_prompt) == (
        ["Where?", "Stay in Porto."],
        True,
    )


def test_a_picture_comes_with_the_zip_and_stays_without_it(member):
    start = ("Hi", "Hello", gpt_message("user", picture_part("file_a"), "Look"))
    imported(member, [gpt_line(*start)])
    imported(member, zipped({"conversations.json": encoded([gpt_line(*start)]), "file_a.dat": png()}))
    imported(member, [gpt_line(*start, "Nice")])

    assert said(member) == ["Hi", "Hello", "Look", "Nice"]
    assert path_of(member)[2].attachments[0]["kind"] == "image"


@pytest.mark.parametrize("seed", range(3))
def test_any_tree_imported_in_stages_and_cut_short_equals_the_tree_imported_once(
    member, team, seed, monkeypatch
):
    monkeypatch.setattr("archive.moves.rows.ROWS", 2)
    rng, mapping = random.Random(seed), {}
    for at in range(24):
        role = rng.choice(["user", "assistant", "call", "tool"]) if at else "user"
        fields = {"recipient": "web"} if role == "call" else {}
        message = gpt_message(
            role.replace("call", "assistant"), rng.choice("ab"), create_time=T + at, **fields
        )
        mapping[str(at)] = {
            "parent": str(rng.randrange(max(at - 3, 0), at)) if at else None,
            "message": message,
        }

    def stage(size):
        return [{"id": "tree", "current_node": str(size - 1), "mapping": dict(list(mapping.items())[:size])}]

    def shape(person):
        lines = {None: ()}
        with person.scope():
            for each in Message.objects.filter(conversation=only_chat(person)).order_by("seq"):
                lines[each.id] = (*lines[each.parent_id], (each.role, each.content, each.created_at))
        return sorted(lines.values()), said(person)

    imported(member, stage(5))
    imported(member, stage(12))
    with monkeypatch.context() as patch:
        patch.setattr(extending, "move_head", None)
        assert imported(member, stage(24))["status"] == "failed"
    imported(member, stage(24))
    imported(team.teammate, stage(24))

    assert shape(member) == shape(team.teammate)


def test_our_own_export_extends_its_earlier_import(member, team):
    other = team.outsider
    url = f"conversations/{member.create('conversations/', title='Ours')['id']}/"

    def say(*texts):
        for text in texts:
            member.create(f"{url}messages/", role="assistant" if len(text) < 5 else "user", content=text)
        return b"".join(member.api.get("/api/v1/export/"))

    imported(other, say(*FIRST))
    archive(other)
    member.create(f"{url}constraints/", text="Be brief.")
    grown = say(*GROWN[2:])

    assert [counts(imported(other, grown)) for _ in range(2)] == [(1, 1, 0), (0, 0, 1)]
    assert (said(other), rules(other)) == (list(GROWN), rules(member))
    with other.scope():
        assert Conversation.objects.count() == 1
