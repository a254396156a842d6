from tests.support.model import Fail, Say


def test_a_probe_cleans_the_address_and_lists_the_models(api, model):
    found = api.post("profiles/probe/", base_url=f" {model.url}/chat/completions/ ")
    assert found["base_url"] == model.url
    assert [offered["id"] for offered in found["models"]] == ["scripted", "scripted-large"]


def test_a_model_that_only_got_to_reason_has_answered(api, model):
    model.queue(Say("", reasoning="Hm, OK", finish="length"))
    model.queue(Fail(404), purpose="models")
    assert api.post("profiles/probe/", base_url=model.url, model="thinker")["models"] == []


def test_a_failed_probe_names_the_cause(api, model):
    model.queue(Fail(404, "The model `nope` does not exist."))
    refused = api.request("POST", "profiles/probe/", json={"base_url": model.url, "model": "nope"})
    assert refused.status_code == 400
    assert "does not exist" in refused.json()["message"]


def test_a_stored_key_goes_to_no_other_host_and_serves_no_other_member(api, stack, model):
    profile = api.profile(model, api_key="sk-made-up-0123456789", shared=True)["id"]
    member = stack.client("member", tenant=api.tenant)
    elsewhere = model.url.replace("127.0.0.1", "localhost")

    moved = api.request("POST", "profiles/probe/", json={"base_url": elsewhere, "profile": profile})
    borrowed = member.request("POST", "profiles/probe/", json={"base_url": model.url, "profile": profile})

    assert (moved.status_code, borrowed.status_code, model.requests) == (400, 403, [])
