"""Redirects that leave the site are where a real browser, with its CSP and cookie rules, differs."""

import pyotp
import pytest
from playwright.sync_api import expect

from tests.browser.visitor import accessibility_faults, button, choose
from tests.support.oidc import running_provider
from tests.xsession.identity.test_oauth import App


@pytest.fixture
def provider():
    with running_provider() as running:
        yield running


def test_a_newcomer_comes_by_single_sign_on_enrols_and_allows_an_app(stack, visitor, visit, api, provider):
    settings = visitor.open("/settings/sign-in/")
    client = provider.register(settings.locator(".secret code").inner_text())
    for label, value in zip(["Issuer", "Client id", "Client secret"], client.values(), strict=True):
        settings.get_by_label(label, exact=True).fill(value)
    settings.get_by_label("Member groups").fill("cn=staff,dc=example\n\n sales ")
    button(settings, "Save").click()
    expect(settings.get_by_text("Sign-in link, for your members")).to_be_visible()
    assert accessibility_faults(settings) == []
    stack.python(f"Tenant.objects.filter(slug={api.tenant!r}).update(require_second_factor=True)")

    # The provider's own server stands in for the app's callback.
    app = App(stack, redirect_uris=["http://127.0.0.1/jwks"])
    provider.person("sub-1", email=f"new@{api.tenant}.example.com", groups=["cn=staff,dc=example"])
    newcomer = visit(stack)
    # Its pages name a CDN, which must not be asked.
    newcomer.context.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.fulfill(body=""))
    newcomer.tolerate("status of 404", "integrity")
    page = newcomer.open(app.link(redirect_uri=f"{provider.url}/jwks"))
    page.get_by_role("link", name="Use single sign-on").click()
    page.get_by_label("Team").fill(api.tenant)
    button(page, "Continue").click()
    page.locator("input[name=sub]").fill("sub-1")
    button(page, "Authorize").click()

    key = page.locator("#key").inner_text().replace(" ", "")
    page.get_by_label("Code from the app").fill(pyotp.TOTP(key).now())
    button(page, "Turn on").click()
    page.get_by_role("link", name="I have saved them").click()
    expect(page.get_by_role("heading")).to_have_text(f"Let Notes <b> into {api.tenant}?")
    assert accessibility_faults(page) == []
    button(page, "Allow").click()
    page.wait_for_url(f"{provider.url}/jwks?code=*")

    page.goto("/settings/apps/")
    button(page, "Revoke").click()
    button(page.get_by_role("dialog"), "Revoke").click()
    expect(page.get_by_text("No apps yet")).to_be_visible()


def test_an_admin_makes_a_service_and_replaces_its_secret(visitor):
    page = visitor.open("/settings/apps/")
    button(page, "New service").click()
    page.get_by_label("Name", exact=True).fill("Nightly")
    button(page, "Make the service").click()
    first = page.locator(".secret code").inner_text()
    button(page, "Done").click()
    choose(page, "Manage", "New secret")
    button(page, "Replace").click()
    second = page.locator(".secret code").inner_text()
    assert first != second
    assert second.startswith("xsc_")
