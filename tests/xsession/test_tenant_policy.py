"""The tenant's policy on personal profiles, personal tool servers and hosts."""

import pytest

from tests.chat.context.talk import InProcess, Talk
from tests.support.embedder import ScriptedEmbedder
from tests.support.model import Raw, ScriptedModel
from tests.support.tool_server import CountingServer, Hold
from tests.support.tooling import Tooled
from tests.support.waiting import wait_until

BLOCKED = "blocked_by_policy"
PROFILE = {"name": "Mine", "base_url": "https://models.test/v1", "model": "m"}
SERVER = {"name": "Mine", "url": "https://tools.test/mcp"}


def refusal(api, method, path, **body):
    response = api.request(method, path, json=body)
    assert (response.status_code, response.json()["code"]) == (403, BLOCKED), response.text
    return response.json()


@pytest.fixture
def other():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
def server():
    with CountingServer() as counting:
        yield counting


@pytest.fixture
def admin(stack):
    return stack.client()


@pytest.fixture
def member(stack, admin):
    return stack.client("member", tenant=admin.tenant)


def test_the_policy_is_saved_clean_and_audited_once(team):
    admin = InProcess(team.admin)
    before = {"personal_profiles": True, "personal_tool_servers": True, "allowed_hosts": []}
    assert before.items() <= admin.get("tenant/").items()
    for _ in range(2):
        admin.patch("tenant/", allowed_hosts=["https://Models.test/v1/"])
    after = before | {"allowed_hosts": ["models.test"]}
    assert after.items() <= InProcess(team.member).get("tenant/").items()
    assert before.items() <= InProcess(team.outsider).get("tenant/").items()
    [row] = admin.all("audit/", action="tenant.policy_changed")
    assert row["details"]["after"] == after
    refused = admin.request("PATCH", "tenant/", json={"allowed_hosts": ["*"], "personal_profiles": False})
    assert list(refused.json()["fields"]) == ["allowed_hosts"]
    assert after.items() <= admin.get("tenant/").items()


def test_a_member_cannot_add_change_or_test_a_personal_one_but_can_remove_it(team):
    admin, member = InProcess(team.admin), InProcess(team.member)
    earlier = [
        f"profiles/{member.post('profiles/', **PROFILE)['id']}/",
        f"tool-servers/{member.post('tool-servers/', **SERVER)['id']}/",
    ]
    admin.patch("tenant/", personal_profiles=False)
    refusal(member, "POST", "profiles/", **PROFILE)
    refusal(member, "POST", "profiles/bulk/", base_url=PROFILE["base_url"], models=[{"model": "m"}])
    member.post("tool-servers/", **SERVER)
    admin.patch("tenant/", personal_tool_servers=False)
    refusal(member, "POST", "tool-servers/", **SERVER)
    for path in earlier:
        assert "personal" in member.get(path)["blocked"]
        refusal(member, "PATCH", path, name="Other")
        member.delete(path)
    for path, body in (("profiles/", PROFILE), ("tool-servers/", SERVER)):
        made = admin.post(path, **body)
        assert "personal" in made["blocked"]
        assert admin.patch(f"{path}{made['id']}/", shared=True)["blocked"] is None


def test_nobody_can_give_an_address_that_is_not_listed(team):
    admin = InProcess(team.admin)
    path = f"profiles/{admin.post('profiles/', **PROFILE)['id']}/"
    admin.patch("tenant/", allowed_hosts=["*.corp.test"])
    assert "It allows *.corp.test" in refusal(admin, "POST", "profiles/", **PROFILE, shared=True)["message"]
    assert list(refusal(admin, "POST", "tool-servers/", **SERVER)["fields"]) == ["url"]
    refusal(admin, "PATCH", path, base_url="https://other.test/v1")
    assert "models.test" in admin.patch(path, **PROFILE | {"name": "Renamed"})["blocked"]
    assert admin.patch(path, base_url="https://ai.corp.test/v1")["blocked"] is None


def test_the_preview_lists_what_would_stop_and_saves_nothing(team):
    admin, member = InProcess(team.admin), InProcess(team.member)
    mine = member.post("profiles/", **PROFILE)["id"]
    member.conversation(profile=mine), member.conversation(profile=mine)
    member.post("tool-servers/", **SERVER)
    team.admin.profile(name="Team", base_url="https://ai.corp.test/v1", shared=True)
    team.outsider.profile()

    assert not any(admin.post("tenant/policy-preview/").values())
    preview = admin.post("tenant/policy-preview/", personal_profiles=False)
    [row] = preview["profiles"]
    assert (row["id"], row["host"], row["owner_name"]) == (mine, "models.test", team.member.email)
    assert (preview["conversation_count"], preview["members_without_model"]) == (2, 0)
    assert preview["tool_servers"] == []
    preview = admin.post("tenant/policy-preview/", allowed_hosts=["Models.test/"])
    assert [row["name"] for row in preview["profiles"] + preview["tool_servers"]] == ["Team", "Mine"]
    assert preview["members_without_model"] == 3
    assert member.get(f"profiles/{mine}/")["blocked"] is None
    assert admin.get("tenant/")["allowed_hosts"] == []


def test_what_is_given_to_a_group_is_not_personal(team):
    admin, member = InProcess(team.admin), InProcess(team.member)
    group = admin.post("groups/", name="Legal", members=[str(team.member.principal.id)])["id"]
    given = admin.post("profiles/", **PROFILE, groups=[group])["id"]
    admin.post("tool-servers/", **SERVER, groups=[group])
    conversation = member.conversation(profile=member.post("profiles/", **PROFILE)["id"])
    policy = {"personal_profiles": False, "personal_tool_servers": False}
    preview = admin.post("tenant/policy-preview/", **policy)
    assert [preview[name] for name in ("profile_count", "tool_server_count", "members_without_model")] == [
        1,
        0,
        1,
    ]

    admin.patch("tenant/", **policy)
    turns = f"conversations/{conversation}/turns/"
    assert refusal(member, "POST", turns, content="Hello")["allowed_profile"] == given
    assert member.post(turns, content="Hello", profile=given)["status"] == "queued"
    assert member.all("tool-servers/")[0]["blocked"] is None


def test_a_turn_on_an_earlier_profile_is_refused_with_an_offer(admin, member, model, other):
    offer = admin.profile(other, name="Team model", shared=True)["id"]
    conversation = member.conversation(title="T", profile=member.profile(model)["id"])
    path = f"conversations/{conversation}/"
    admin.patch("tenant/", personal_profiles=False)

    refused = refusal(member, "POST", path + "turns/", content="Hello")
    assert refused["allowed_profile"] == offer
    assert "personal models. You can use Team model instead" in refused["message"]
    refusal(member, "POST", "profiles/probe/", base_url=model.url)
    assert member.messages(conversation) == model.requests == []
    assert member.ended(member.post(path + "turns/", content="Hello", profile=offer))["status"] == "completed"
    assert member.post("conversations/")["profile"] == offer

    admin.patch("tenant/", personal_profiles=True, allowed_hosts=["elsewhere.test"])
    assert refusal(member, "POST", path + "continue/")["allowed_profile"] is None
    refusal(admin, "POST", "profiles/probe/", base_url=model.url, model="scripted")
    admin.patch("tenant/", allowed_hosts=[])
    assert member.say(conversation, "Again")["status"] == "completed"
    assert len(model.requests) == 1


def test_a_turn_stops_between_steps_at_the_address_that_it_began_with(api, model, other, server):
    hold = server.offer("slow", Hold("the result"))
    chat = Tooled(api, model, server)
    turn = chat.start("slow")
    hold.wait_arrived()
    api.patch(f"profiles/{turn['profile']}/", base_url=other.url)
    api.patch("tenant/", allowed_hosts=[other.url, server.url])
    hold.release()

    # A shared chat's readers see this, so it names no private profile and no host.
    message = "This model is blocked. This team’s policy does not allow its address. Choose another model."
    assert api.ended(turn)["error"] == {"code": BLOCKED, "message": message}
    assert len(model.requests) == 1
    assert api.ended(api.post(chat.path + "continue/"))["status"] == "completed"
    assert [each["content"] for each in other.of("turn")[0].messages][-3::2] == ["Go", "the result"]


def test_an_allowed_host_cannot_redirect_to_another(api, model, other):
    api.patch("tenant/", allowed_hosts=[model.address])
    model.queue(Raw(status=307, headers={"Location": f"{other.url}/chat/completions"}))
    assert "redirect" in api.say(api.conversation(title="T"), "Hello")["error"]["message"]
    assert other.requests == []


def test_the_profile_itself_writes_what_its_blocked_summary_profile_did(admin, model, other):
    talk = Talk.on(admin, model, summary_profile=admin.profile(other)["id"])
    admin.patch("tenant/", allowed_hosts=[model.address])
    talk.fill(4)
    assert talk.compact()["status"] == "committed"
    admin.say(admin.conversation(), "Hello")
    model.wait_for(purpose="title")
    assert other.requests == []


def test_a_blocked_summary_loses_nothing_and_holds_up_no_later_one(admin, model, other):
    talk = Talk.on(admin, model)
    allowed = admin.profile(other, context_window=8192)["id"]
    admin.patch("tenant/", allowed_hosts=[other.address])
    talk.fill(20)
    stored = talk.messages()
    assert talk.compact()["error"]["code"] == BLOCKED
    assert talk.messages() == stored

    turn = admin.ended(talk.post("turns/", content="And then?", profile=allowed))
    assert turn["status"] == "completed"
    assert "messages_left_out" not in [notice["code"] for notice in turn["notices"]]
    assert "committed" in [summary["status"] for summary in talk.settled()]
    assert model.requests == []


def test_embeddings_stop_and_say_why(api, model):
    with ScriptedEmbedder() as embedder:
        profile = api.profile(embedder, name="Vectors", kind="embedding")["id"]
        api.patch("memory/", embedding_profile=profile)
        api.patch("tenant/", allowed_hosts=[model.address])
        assert api.say(api.conversation(title="T"), "The tide is high")["status"] == "completed"
        wait_until(lambda: api.get("memory/status/")["pending"] == 0, "the index")
        assert "does not allow the host" in api.get("memory/status/")["embedding_error"]
        asked = api.request("POST", f"{api.url}/v1/embeddings", json={"model": "Vectors", "input": "Hello"})
        assert (asked.status_code, embedder.texts) == (403, [])
        api.patch("tenant/", allowed_hosts=[])
        wait_until(lambda: "The tide is high" in embedder.texts, "the vectors")


def test_the_gateway_lists_and_calls_only_what_is_allowed(admin, member, model, other):
    admin.profile(other, name="Team model", shared=True)
    member.profile(model, name="Mine"), member.profile(model, name="Team model")
    admin.patch("tenant/", personal_profiles=False)
    assert [each["id"] for each in member.get(f"{member.url}/v1/models")["data"]] == ["Team model"]
    messages = {"messages": [{"role": "user", "content": "Hello"}], "max_tokens": 50}
    for route, body in (
        ("chat/completions", messages),
        ("messages", messages),
        ("responses", {"input": "Hi"}),
    ):
        for headers in ({}, {"X-Session-Id": "job-1"}):
            asked = member.request(
                "POST", f"{member.url}/v1/{route}", json=body | {"model": "Mine"}, headers=headers
            )
            assert (asked.status_code, asked.json()["error"]["code"]) == (403, BLOCKED)
            assert "You can use Team model" in asked.json()["error"]["message"]
    member.post(f"{member.url}/v1/chat/completions", model="Team model", **messages)
    assert (len(model.requests), len(other.requests)) == (0, 1)


def test_the_provider_is_not_asked_to_call_a_blocked_mcp_server(admin, model):
    tool = {"type": "mcp", "server_label": "mine", "server_url": SERVER["url"]}
    servers = {"mcp_servers": [{"type": "url", "name": "mine", "url": SERVER["url"]}]}
    hello = [{"role": "user", "content": "Hello"}]
    for protocol in ("responses", "anthropic"):
        admin.profile(model, name=protocol, protocol=protocol, shared=True)
    to_responses = {"model": "responses", "input": hello}
    to_messages = {"model": "anthropic", "messages": hello, "max_tokens": 50, **servers}
    asked = [
        ("responses", to_responses | {"tools": [tool]}, {}),
        ("responses", to_responses | {"tools": [tool], "stream": True}, {}),
        ("messages", to_messages, {}),
        ("messages", to_messages, {"X-Session-Id": "job-1"}),
    ]
    private = f"profiles/{admin.profile(model, extra_fields=servers)['id']}/"

    for policy, reason in (
        ({"allowed_hosts": [model.address]}, "the host tools.test"),
        ({"allowed_hosts": [], "personal_tool_servers": False}, "personal tool servers"),
    ):
        admin.patch("tenant/", **policy)
        for route, body, headers in asked:
            refused = admin.request("POST", f"{admin.url}/v1/{route}", json=body, headers=headers)
            assert (refused.status_code, reason in refused.text) == (403, True), refused.text
        assert reason in admin.get(private)["blocked"]
    assert model.requests == []
    admin.patch("tenant/", allowed_hosts=[model.address, "tools.test"])
    assert admin.patch(private, shared=True)["blocked"] is None


def test_a_blocked_tool_server_gets_nothing_even_for_a_call_that_waited(api, model, server):
    server.offer("change")
    chat = Tooled(api, model, server, approval="ask")
    turn = chat.waiting(chat.start("change"))
    api.patch("tenant/", personal_tool_servers=False)
    seen = len(server.requests)
    api.post(f"turns/{turn['id']}/approve/")
    assert api.ended(turn)["status"] == "completed"
    assert chat.statuses() == ["not_run"]
    assert "personal tool servers" in chat.request.messages[-1]["content"]

    [notice] = api.say(chat.id, "Again")["notices"]
    assert "personal tool servers" in notice["message"]
    assert "change" not in chat.offered()
    assert api.get(f"tool-servers/{chat.server}/tools/")["problem"]["code"] == BLOCKED
    assert "policy" in api.get(f"tool-servers/{chat.server}/session/", session_id="job-1")["message"]
    refusal(api, "POST", f"tool-servers/{chat.server}/connect/")
    refusal(api, "POST", chat.path + "read-resource/", server=chat.server, uri="ui://page")
    api.patch(f"tool-servers/{chat.server}/", approval="never")
    assert chat.ended(chat.from_app("change"))["status"] == "not_run"
    assert len(server.requests) == seen

    api.patch(f"tool-servers/{chat.server}/", shared=True)
    assert chat.run("change") == ["ok"]


def test_an_app_may_reach_only_allowed_hosts(api, model, server):
    allowed = ["https://cdn.test", "wss://live.corp.test", "https://*.eu.corp.test"]
    asked = [*allowed, "https://other.test", "https://*.cdn.test", "https://*.test", "*"]
    meta = {"ui": {"csp": {"connectDomains": asked, "resourceDomains": asked}}}
    server.resources["ui://page"] = {"mimeType": "text/html;profile=mcp-app", "text": "<p>", "_meta": meta}
    chat = Tooled(api, model, server)
    api.patch("tenant/", allowed_hosts=[server.url, "cdn.test", "*.corp.test"])
    [page] = api.post(chat.path + "read-resource/", server=chat.server, uri="ui://page")["contents"]
    assert page["_meta"]["ui"]["csp"] == {"connectDomains": allowed, "resourceDomains": allowed}

    meta["ui"]["csp"] = [["connectDomains", asked]]
    [page] = api.post(chat.path + "read-resource/", server=chat.server, uri="ui://page")["contents"]
    assert page["_meta"]["ui"]["csp"] == {}
