import pytest

from profiles.addresses import BadAddress, normalise_base_url, origin, suggested_protocol


@pytest.mark.parametrize(
    "typed",
    [
        "https://api.example.com/v1",
        "  https://api.example.com/v1/ \n",
        "\ufeffhttps://api.example.com/v1\u00a0",
        '"https://api.example.com/v1"',
        "HTTPS://API.Example.COM:443/v1",
        "https://api.example.com./v1#chat",
        "https://api.example.com//v1//",
        "https://api.example.com/v1/chat/completions",
        "https://api.example.com/v1/Chat/Completions/",
        "https://api.example.com/v1/models?",
    ],
)
def test_address_as_pasted_equals_the_clean_one(typed):
    assert normalise_base_url(typed) == "https://api.example.com/v1"


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("http://localhost:11434/", "http://localhost:11434"),
        ("http://[0:0:0:0:0:0:0:1]:8080/v1", "http://[::1]:8080/v1"),
        ("http://model_server:443/v1", "http://model_server:443/v1"),
        ("https://bücher.example/v1", "https://xn--bcher-kva.example/v1"),
        (
            "https://a.example/deployments/My-GPT/chat/completions?api-version=2024-10-21",
            "https://a.example/deployments/My-GPT?api-version=2024-10-21",
        ),
    ],
)
def test_what_matters_in_an_address_is_kept(typed, stored):
    assert normalise_base_url(typed) == stored == normalise_base_url(stored)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "https://"),
        ("api.example.com/v1", "https://"),
        ("localhost:11434", "https://"),
        ("ftp://example.com", "https://"),
        ("https://", "host"),
        ("https://example.com:99999", "port"),
        ("https://example.com:0", "port"),
        ("https://example..com", "host"),
        ("https://[::1", "host"),
        ("https://{resource}.example.com", "host"),
        ("https://example.com/v1 hunter2", "space"),
        ("https://example.com/v1\r\nX: hunter2", "line break"),
        ("https://me:hunter2@example.com/v1", "password"),
        ("https://hunter2@example.com/v1", "password"),
        ("https://example.com/v1?key=hunter2", "key field"),
        ("https://example.com/v1?api-version=1&API_KEY=hunter2", "key field"),
        pytest.param("https://example.com/" + "a" * 2000, "2,000", id="long"),
    ],
)
def test_bad_address_names_its_cause_and_quotes_nothing(typed, cause):
    with pytest.raises(BadAddress, match=cause) as raised:
        normalise_base_url(typed)
    assert "hunter2" not in str(raised.value)


def test_origin_changes_with_scheme_host_or_port_but_not_with_the_path():
    assert origin("https://A.example/v1") == origin("https://a.example:443/x?y=1") == "https://a.example:443"
    others = ["https://a.example", "http://a.example:443", "https://b.example", "https://a.example:8443"]
    assert len(set(map(origin, others))) == 4


@pytest.mark.parametrize(
    ("pasted", "stored", "protocol"),
    [
        ("https://api.anthropic.com", "https://api.anthropic.com/v1", "anthropic"),
        (" https://API.openai.com/v1/ ", "https://api.openai.com/v1", "responses"),
        ("https://gateway.test/v1/messages", "https://gateway.test/v1", "anthropic"),
        ("https://gateway.test/v1/responses/", "https://gateway.test/v1", "responses"),
        ("https://api.openai.com.gateway.test/v1", "https://api.openai.com.gateway.test/v1", "chat"),
    ],
)
def test_an_address_suggests_its_protocol(pasted, stored, protocol):
    assert (normalise_base_url(pasted), suggested_protocol(pasted)) == (stored, protocol)
