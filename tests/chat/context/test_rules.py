"""A conversation's rules and a person's, over REST."""

import io
import json
import zipfile

import pytest
from django.db import transaction

from chat.context import personal_rules, rules
from chat.core.constraints import Nomination
from chat.models import Conversation, Event, Rule
from tests.chat.context.talk import InProcess, Talk

EUROS, YEN = "Always in euros.", "Always in yen."
ONE_OFF = "Write a limerick about a goat. Keep it under 100 words."


@pytest.fixture
def chat(team):
    return Talk.in_process(team.member)


def say(chat, *texts):
    for text in texts:
        chat.add("user", text)
        chat.add("assistant", "Noted.")


def listed(chat):
    return chat.get("context/")["constraints"]


def drop(chat, rule):
    assert chat.api.request("DELETE", f"constraints/{rule['id']}/").status_code == 204


def widen(chat, rule, scope):
    return chat.api.request("POST", f"constraints/{rule['id']}/widen/", json={"scope": scope})


def nominate(team, chat, *nominations):
    with team.member.scope(), transaction.atomic():
        rules.record_nominated(Conversation.objects.get(pk=chat.id), nominations)


def test_euros_yen_euros_ends_with_euros_and_one_drop_removes_it(chat):
    say(chat, EUROS, YEN, EUROS)
    chat.fill(6)
    assert chat.write_summary()["status"] == "committed"
    assert f"\n- {YEN}\n- {EUROS}" in chat.next_text()
    assert chat.next_text().count(f"- {EUROS}") == 1
    drop(chat, listed(chat)[-1])
    assert chat.rules() == [YEN]
    assert [rule["text"] for rule in chat.get("constraints/")["results"]] == [YEN]


def test_adding_a_listed_rule_by_hand_moves_it_to_the_end(chat):
    say(chat, EUROS, YEN)
    chat.post("constraints/", text=EUROS)
    assert chat.rules() == [YEN, EUROS]


def test_a_found_rule_is_announced_after_its_message_and_a_one_off_is_not_listed(team, chat):
    say(chat, ONE_OFF)
    chat.add("user", EUROS)
    (rule,) = chat.get("constraints/")["results"]
    with team.member.scope():
        last = Event.objects.filter(conversation_id=chat.id).order_by("-seq")[:2]
        assert [(event.type, str(event.subject_id)) for event in last] == [
            ("constraint.created", rule["id"]),
            ("message.created", rule["message"]),
        ]


def test_a_nominated_rule_keeps_its_place_in_a_fork_and_stays_dropped(team, chat):
    say(chat, "Hello", YEN)
    nomination = Nomination("Hello", 1)
    nominate(team, chat, nomination, Nomination("Not on the path", 99))
    assert chat.rules() == chat.fork().rules() == ["Hello", YEN]
    assert listed(chat)[0]["message"] == chat.messages()[0]["id"]
    drop(chat, listed(chat)[0])
    nominate(team, chat, nomination)
    assert chat.rules() == [YEN]


def test_with_the_finder_off_only_a_rule_added_by_hand_holds(team, chat):
    assert chat.api.request("PATCH", chat.route, json={"find_rules": False}).ok
    say(chat, EUROS)
    nominate(team, chat, Nomination(EUROS, 1))
    chat.post("constraints/", text=YEN)
    assert chat.rules() == [YEN]


def test_a_services_setting_is_the_default_for_its_conversations(team, client):
    service = team.admin.create("services/", name="Shop", find_rules=False)
    form = {name: service[name] for name in ("client_id", "client_secret")}
    token = client.post("/oauth/api/token", form | {"grant_type": "client_credentials"}).json()[
        "access_token"
    ]

    def finds(**fields):
        headers = {"Authorization": f"Bearer {token}"}
        made = client.post("/api/v1/conversations/", fields, "application/json", headers=headers)
        return made.json()["find_rules"]

    assert (finds(), finds(find_rules=True)) == (False, True)
    assert team.admin.api.patch(f"/api/v1/services/{service['id']}/", {"find_rules": True}).json()[
        "find_rules"
    ]
    assert finds() is True


def test_an_earlier_finders_rules_hold_and_the_doubtful_ones_are_pointed_out(team, chat):
    say(chat, ONE_OFF, EUROS)
    chat.post("constraints/", text="Goats are nice.")
    with team.member.scope():
        conversation = Conversation.objects.get(pk=chat.id)
        place = {"tenant_id": conversation.tenant_id, "conversation": conversation, "number": 3, "seq": 1}
        Rule.objects.create(**place, message_id=chat.messages()[0]["id"], text="Keep it under 100 words.")
    assert "Keep it under 100 words." in chat.rules()
    assert [rule["text"] for rule in chat.get("doubtful-constraints/")] == ["Keep it under 100 words."]


def test_a_rule_is_widened_to_the_project_once(chat):
    say(chat, EUROS)
    assert widen(chat, listed(chat)[0], "project").status_code == 400
    project = chat.api.post("projects/", name="Shop", rules=[EUROS, YEN])
    assert chat.api.request("PATCH", chat.route, json={"project": project["id"]}).ok
    assert widen(chat, listed(chat)[0], "project").status_code == 204
    assert chat.api.get(f"projects/{project['id']}/")["rules"] == [YEN, EUROS]


def test_a_personal_rule_is_sent_in_the_users_role_until_it_is_removed(team, chat):
    say(chat, EUROS)
    assert widen(chat, listed(chat)[0], "personal").status_code == 204
    assert chat.next_text().count(EUROS) == 1

    other = Talk(chat.api, chat.api.conversation())
    other.add("user", "What does a coffee cost?")
    other.post("constraints/", text=YEN)
    (holder,) = (each for each in other.get("request/")["messages"] if EUROS in each["content"])
    assert holder["role"] == "user"
    assert f"\n- {EUROS}\n- {YEN}" in holder["content"]
    assert other.rules() == [YEN]

    (rule,) = other.get("context/")["personal_rules"]
    assert chat.api.request("DELETE", f"personal-rules/{rule['id']}/").status_code == 204
    assert EUROS not in other.next_text()


def test_a_personal_rule_reaches_no_reader_and_no_fork_of_theirs(team, chat):
    chat.api.post("personal-rules/", text="I am allergic to lupins.")
    say(chat, "Hello")
    chat.post("shares/", member=None)
    team.teammate.profile()
    reader = Talk(InProcess(team.teammate), chat.id)
    assert reader.api.get("personal-rules/")["results"] == []
    for route in ("context/", "request/", "constraints/"):
        assert reader.api.request("GET", reader.route + route).status_code == 404
    exported = reader.api.request("GET", reader.route + "export/")
    assert b"Hello" in (text := exported.getvalue())
    assert b"lupins" not in text
    fork = reader.fork()
    fork.add("user", "Any allergies?")
    assert "lupins" not in fork.next_text() + str(fork.get("context/"))


def test_personal_rules_are_bounded_exported_and_move_to_the_end_when_added_again(chat, monkeypatch):
    monkeypatch.setattr(personal_rules, "MOST", 2)
    for text in (EUROS, YEN, EUROS):
        chat.api.post("personal-rules/", text=text)
    for text in ("A third.", "x" * 1001, " "):
        assert chat.refusal("/personal-rules/", text=text)[0] == 400
    with zipfile.ZipFile(io.BytesIO(chat.api.request("GET", "export/").getvalue())) as bundle:
        manifest = json.loads(bundle.read("xsession.json"))
    assert [rule["text"] for rule in manifest["personal_rules"]] == [YEN, EUROS]
