import pytest

KEY = {"Idempotency-Key": "k1"}


@pytest.fixture
def chat(team):
    team.member.profile()
    return f"/api/v1/conversations/{team.member.create('conversations/')['id']}/"


def test_a_key_with_another_request_is_refused_and_nothing_is_stored(team, chat):
    api = team.member.api
    first = api.post(chat + "turns/", {"content": "One"}, headers=KEY).json()
    api.post(f"/api/v1/turns/{first['id']}/stop/")
    [asked] = api.get(chat + "messages/").json()["results"]

    for path, body in [
        (chat + "turns/", {"content": "Two"}),
        (chat + "continue/", {}),
        (f"/api/v1/messages/{asked['id']}/edit/", {"content": "One"}),
        (f"/api/v1/messages/{asked['id']}/regenerate/", {}),
    ]:
        refused = api.post(path, body, headers=KEY)
        assert (refused.status_code, refused.json()["code"]) == (422, "idempotency_conflict")
    assert api.post(chat + "turns/", {"content": "One"}, headers=KEY).json()["id"] == first["id"]
    assert api.get(chat + "messages/").json()["results"] == [asked]


def test_a_turn_with_no_digest_is_compared_by_its_message(team, chat):
    from chat.models import Turn

    first = team.member.api.post(chat + "turns/", {"content": "One"}, headers=KEY).json()
    with team.member.scope():
        Turn.objects.update(request_digest="")

    assert team.member.api.post(chat + "turns/", {"content": "One"}, headers=KEY).json()["id"] == first["id"]
    assert team.member.api.post(chat + "turns/", {"content": "Two"}, headers=KEY).status_code == 422


def test_the_socket_answers_a_conflict_and_an_unknown_field_with_an_error(api):
    with api.socket(api.conversation(title="Keys")) as socket:
        socket.send(type="send", content="One", idempotency_key="k1")
        socket.until("turn.ended")
        socket.send(type="send", content="Two", idempotency_key="k1")
        assert socket.until("error")["code"] == "idempotency_conflict"
        socket.send(type="send", content="Two", idempotency="k2")
        assert "idempotency" in socket.until("error")["fields"]
