"""Ratings are counted for admins, and their text is read only where its writer sent it."""

import json

import pytest

from chat.models import Rating
from tests.support.moves import archive, run_jobs

COMMENT, QUESTION, ANSWER = "Wrong about quokkas", "Where do quokkas live?", "On Mars."


class Chat:
    def __init__(self, person, model="small", **fields):
        self.id = person.create("conversations/", **fields)["id"]
        self.url = f"conversations/{self.id}/"
        self.question = person.create(f"{self.url}messages/", role="user", content=QUESTION)["id"]
        self.answer = person.create(f"{self.url}messages/", role="assistant", content=ANSWER, model=model)[
            "id"
        ]


def rate(person, message, value="down", **fields):
    return person.api.put(f"/api/v1/ratings/{message}/", {"value": value, **fields})


def get(person, path, **query):
    response = person.api.get(f"/api/v1/{path}", query)
    assert response.status_code == 200, response.content
    return response.json()


def counts(team, **query):
    return [tuple(row.values()) for row in get(team.auditor, "ratings/counts/", **query)["models"]]


def sent(team):
    rows = get(team.admin, "ratings/sent/")["results"]
    return [(row["member_name"], row["comment"], row["question"], row["answer"]) for row in rows]


def test_admins_get_counts_by_model_and_text_only_while_it_is_sent(team):
    first, second, third = Chat(team.member), Chat(team.member), Chat(team.teammate, "large")
    rate(team.member, first.answer, " Up ")
    rate(team.member, first.answer, comment=COMMENT)
    rate(team.member, second.answer, "up")
    rate(team.teammate, third.answer, "up")
    rate(team.outsider, Chat(team.outsider).answer, comment="Another team's", send_text=True)

    assert (counts(team), sent(team)) == ([("small", 1, 1), ("large", 1, 0)], [])
    assert counts(team, until="2020-01-31") == []

    rate(team.member, first.answer, send_text=True)
    assert sent(team) == [(team.member.email, COMMENT, QUESTION, ANSWER)]
    rate(team.member, first.answer, send_text=False)
    assert sent(team) == []
    log = get(team.admin, "audit/")["results"]
    assert [row["action"] for row in log[:2]] == ["rating.withdrawn", "rating.sent"]
    assert "quokka" not in json.dumps(log)

    team.member.api.delete(f"/api/v1/ratings/{second.answer}/")
    assert [row["comment"] for row in get(team.member, "ratings/")["results"]] == [COMMENT]
    assert get(team.member, "ratings/", conversation=second.id)["results"] == []


def test_a_reader_rates_what_they_see_and_cannot_send_the_owners_text(team):
    chat = Chat(team.member, profile=team.member.profile()["id"])
    assert rate(team.teammate, chat.answer).status_code == 404
    share = team.member.create(f"{chat.url}shares/", member=None)["id"]
    rate(team.member, chat.answer, "up", comment="The owner's note")

    assert rate(team.teammate, chat.answer, comment=COMMENT, send_text=True).status_code == 200
    assert (counts(team), sent(team)) == ([("small", 1, 1)], [(team.teammate.email, COMMENT, None, None)])
    assert [row["comment"] for row in get(team.teammate, "ratings/")["results"]] == [COMMENT]
    for path in ("export/?format=json", "journal/"):
        assert COMMENT.encode() not in team.member.api.get(f"/api/v1/{chat.url}{path}").getvalue()

    team.member.create(f"messages/{chat.question}/edit/", content="Another version")
    assert rate(team.teammate, chat.answer, "up").status_code == 404
    team.member.api.delete(f"/api/v1/{chat.url}shares/{share}/")
    assert team.teammate.api.delete(f"/api/v1/ratings/{chat.answer}/").status_code == 204
    assert sent(team) == []


def test_a_rating_outlasts_an_archive_is_not_forked_and_goes_with_a_deletion(team):
    chat = Chat(team.member)
    rating = rate(team.member, chat.answer, comment=COMMENT, send_text=True).json()
    team.member.create(f"{chat.url}fork/")

    with team.member.scope():
        stored = archive(team.member, chat.id)
        assert (counts(team), sent(team)) == ([("small", 0, 1)], [(team.member.email, COMMENT, None, None)])
        team.member.create(f"archives/{stored['id']}/restore/")
        run_jobs()
        assert get(team.member, f"ratings/{chat.answer}/") == rating
        assert sent(team) == [(team.member.email, COMMENT, QUESTION, ANSWER)]

        assert team.member.api.delete(f"/api/v1/{chat.url}").status_code == 204
        assert (counts(team), Rating.objects.count()) == ([], 0)


def test_a_sent_answer_does_not_give_away_its_sessions_id(team):
    chat = Chat(team.member, session_id="key-4711-abc")
    answer = team.member.create(f"{chat.url}messages/", role="assistant", content="Use key-4711-abc")["id"]
    rate(team.member, answer, send_text=True)
    assert sent(team)[0][3] == "Use " + "•" * 12


@pytest.mark.parametrize(
    ("fields", "field"),
    [({"value": "meh"}, "value"), ({"comment": "x" * 5001}, "comment"), ({"comment": "\0"}, "comment")],
)
def test_a_bad_rating_is_refused_at_its_field(team, fields, field):
    chat = Chat(team.member)
    assert list(rate(team.member, chat.answer, **fields).json()["fields"]) == [field]
    assert rate(team.member, chat.question).json()["code"] == "not_an_answer"
    assert counts(team) == []
