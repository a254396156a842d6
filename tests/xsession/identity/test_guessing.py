"""The limits on wrong passwords and codes."""

from datetime import timedelta

import pytest
from django.core.cache import cache
from django.db.models import F

from profiles.tenants.models import Attempt
from tests.xsession.identity.people import PASSWORD, Browser, audited, next_code


def tries(browser, email, password="a wrong password"):
    return browser.submit("/accounts/login/", login=email, password=password)


def behind_proxy(forwarded, peer="127.0.0.1"):
    return Browser(REMOTE_ADDR=peer, headers={"X-Forwarded-For": forwarded} if forwarded else {})


def test_five_wrong_passwords_stop_an_account_for_five_minutes_and_are_audited(team):
    for typed in ("member@example.com", " Member@Example.com", "MEMBER@example.com ") * 2:
        tries(Browser(), typed)
    cache.clear()

    assert "Too many" in tries(Browser(), team.member.email, PASSWORD).text
    assert audited(team.member).count("member.sign_in_failed") == 5
    assert "member.sign_in_failed" not in audited(team.outsider)
    Attempt.objects.update(created_at=F("created_at") - timedelta(minutes=5))
    assert Browser().sign_in(team.member).me()


def test_right_passwords_are_not_counted_and_reset_nothing(team):
    for _ in range(4):
        tries(Browser(), team.member.email)
        Browser().sign_in(team.member).sign_in(team.member)
    assert "not correct" in tries(Browser(), team.member.email).text
    assert "Too many" in tries(Browser(), team.member.email).text


def test_someone_elses_guesses_do_not_lock_out_a_browser_that_has_signed_in(team):
    own = Browser().sign_in(team.member)
    own.submit("/accounts/logout/")
    for _ in range(6):
        tries(Browser(), team.member.email)
    assert own.sign_in(team.member).me()


@pytest.mark.parametrize(
    ("proxies", "peer", "theirs", "ours"),
    [
        (0, "127.0.0.1", "", ""),
        (1, "::1", "", ""),
        (0, "127.0.0.1", "203.0.113.7", "203.0.113.8"),
        (1, "127.0.0.1", "2001:db8:1::7", "2001:db8:2::7"),
        (0, "172.18.0.2", "203.0.113.7", "203.0.113.8"),
        (1, "127.0.0.1", "203.0.113.8, 203.0.113.7:4711", "203.0.113.8"),
    ],
)
def test_behind_a_proxy_one_persons_guesses_lock_out_nobody_else(team, settings, proxies, peer, theirs, ours):
    settings.XSESSION_TRUSTED_PROXIES = proxies
    answers = [tries(behind_proxy(theirs, peer), f"guess{number}@example.com") for number in range(12)]

    assert ("Too many" in answers[-1].text) == bool(theirs)
    assert behind_proxy(ours, peer).sign_in(team.member).me()


@pytest.mark.parametrize(("proxies", "logged"), [(0, "127.0.0.1"), (1, "2001:db8::1"), (3, "127.0.0.1")])
def test_the_log_believes_only_declared_proxies(team, settings, proxies, logged):
    settings.XSESSION_TRUSTED_PROXIES = proxies
    tries(behind_proxy("203.0.113.7, [2001:DB8::1]:4711"), team.member.email)
    assert team.admin.api.get("/api/v1/audit/").json()["results"][0]["address"] == logged


def test_guessing_the_password_of_an_open_browser_is_limited_and_audited(team):
    browser, new = (
        Browser().sign_in(team.member),
        {"password1": "a new long one", "password2": "a new long one"},
    )
    for _ in range(5):
        assert (
            "not your password" in browser.submit("/accounts/password/change/", oldpassword="no", **new).text
        )
    assert "Too many" in browser.submit("/accounts/password/change/", oldpassword=PASSWORD, **new).text
    assert audited(team.member).count("member.password_check_failed") == 5


def test_the_limit_on_codes_does_not_depend_on_the_cache(team):
    app, _ = Browser().sign_in(team.member).enrol()
    browser = Browser().sign_in(team.member)
    for _ in range(5):
        browser.give_code("000000")
        cache.clear()
    assert "Too many" in browser.give_code(next_code(app)).text


@pytest.mark.scaled_out
def test_signing_in_and_its_limits_work_while_redis_is_down(new_stack):
    stack = new_stack().start()
    first = stack.client(password=PASSWORD)
    second = stack.client(password=PASSWORD)
    for _ in range(3):
        first.signed_in("a wrong password")
    stack.redis.stop()
    for _ in range(2):
        first.signed_in("a wrong password")

    def status(session):
        return session.get(f"{stack.url}/api/v1/me/", timeout=60).status_code

    assert [status(each.signed_in(PASSWORD)) for each in (first, second)] == [401, 200]
