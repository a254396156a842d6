"""An offboarding on the running product."""

import json

from tests.support.waiting import wait_until


def test_the_receiver_goes_on_with_their_own_key_and_none_of_the_leavers_rules(stack, model):
    admin = stack.client()
    leaver, receiver = (stack.client("member", tenant=admin.tenant) for _ in range(2))
    leaver.profile(model, model="leavers")
    receiver.profile(model, model="receivers")
    leaver.post("personal-rules/", text="Always mention walruses.")
    live, old = leaver.conversation(title="Live"), leaver.conversation(title="Old")
    leaver.say(live, "The supplier is Quince Ltd.")
    archive = leaver.post(f"conversations/{old}/archive/")["id"]
    wait_until(lambda: leaver.get(f"archives/{archive}/")["status"] == "stored")
    route = f"members/{leaver.get('me/')['id']}/offboarding/"

    admin.post(route, to=receiver.get("me/")["id"], hand_over=["conversations"], reason="Left", remove=True)

    wait_until(lambda: admin.get(route)["offboarding"]["status"] == "done", "the offboarding")
    wait_until(lambda: [each["conversation"] for each in receiver.all("archives/", status="stored")] == [old])
    wait_until(lambda: receiver.all("search/", q="quince"), "the index")
    assert receiver.say(live, "Who supplies us?")["status"] == "completed"
    first, last = (json.dumps(request.body) for request in (model.requests[0], model.requests[-1]))
    assert "walruses" in first
    assert "walruses" not in last
    assert '"model": "receivers"' in last
    assert f"[Written in this chat by {leaver.email}]\\nThe supplier is Quince Ltd." in last
