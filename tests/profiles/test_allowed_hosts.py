import pytest

from profiles.addresses import BadAddress, normalise_base_url
from profiles.allowed_hosts import clean_hosts
from profiles.tenant_policy import why_host_is_blocked
from profiles.tenants.models import Tenant


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (" API.Example.com ", "api.example.com"),
        ("\ufeffapi.example.com./", "api.example.com"),
        ("HTTPS://api.example.com/v1/chat/completions?api-version=1", "api.example.com"),
        ('"api.example.com:443"', "api.example.com:443"),
        ("http://localhost:11434/v1", "localhost:11434"),
        ("bücher.example", "xn--bcher-kva.example"),
        ("https://*.Example.com:8443/", "*.example.com:8443"),
        (".example.com", "*.example.com"),
        ("0:0:0:0:0:0:0:1", "[::1]"),
        ("[::1]:8080", "[::1]:8080"),
        ("a.test, b.test;\nA.test", "a.test b.test"),
    ],
)
def test_a_host_as_people_type_it_is_stored_in_one_form(typed, stored):
    assert clean_hosts([typed, " "]) == clean_hosts([stored]) == stored.split()


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "all blank"),
        ("*", "leave the list empty"),
        ("api.*.test", "not a host"),
        ("*example.com", "not a host"),
        ("*.0.0.1", "not a host"),
        ("ftp://files.test", "not a host"),
        ("api.test:99999", "not a host"),
        ("api.test\x00", "not a host"),
        ("10.0.0.0/8", "is a network"),
        ("https://api.test:secret@other.test", "has an @"),
        ("api..test/?key=secret", "not a host"),
        ("a.test " * 201, "at most 200"),
    ],
)
def test_what_is_no_host_is_refused_with_its_cause(typed, cause):
    with pytest.raises(BadAddress, match=cause) as refused:
        clean_hosts([typed])
    assert "secret" not in str(refused.value)


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://API.example.com./v1", True),
        ("https://api.example.com:8443/v1", True),
        ("https://a.b.corp.test/v1", True),
        ("https://BÜCHER.test/v1", True),
        ("https://fixed.test/v1", True),
        ("https://fixed.test:444/v1", False),
        ("https://corp.test/v1", False),
        ("https://notcorp.test/v1", False),
        ("https://eu.api.example.com/v1", False),
        ("https://api.example.com.other.test/v1", False),
        ("https://other.test/api.example.com", False),
        ("https://\u0430pi.example.com/v1", False),
    ],
)
def test_only_a_listed_host_is_allowed_and_no_look_alike(url, allowed):
    hosts = clean_hosts(["api.example.com", "*.corp.test", "bücher.test", "fixed.test:443"])
    assert (why_host_is_blocked(Tenant(allowed_hosts=hosts), normalise_base_url(url)) == "") == allowed
