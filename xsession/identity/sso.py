"""The pages for signing in through a tenant's provider."""

import time
from dataclasses import asdict

from django import forms
from django.contrib import auth, messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from profiles.identity.models import SignInProvider
from profiles.identity.sso import arrivals, protocol, providers
from profiles.tenants import attempts, signin
from profiles.tenants.client_address import address_to_limit, client_address
from profiles.tenants.errors import Refusal
from profiles.tenants.models import User
from profiles.tenants.suspension import require_not_suspended
from xsession.identity.pages import forms_may_leave, next_page, shows_refusal

PENDING = "sso_link"
PENDING_SECONDS = 600
STARTS_FROM_ONE_ADDRESS = [(60, attempts.MINUTE)]


class TeamForm(forms.Form):
    team = forms.CharField(max_length=150, widget=forms.TextInput({"dir": "auto", "autofocus": True}))


def choose(request: HttpRequest) -> HttpResponse:
    form = TeamForm(request.POST or None)
    if form.is_valid():
        try:
            return _to_provider(request, _provider_of(form.cleaned_data["team"]))
        except Refusal as refusal:
            form.add_error("team", refusal.message)
    return forms_may_leave(render(request, "identity/sso.html", {"form": form}))


@require_safe
@shows_refusal
def start(request: HttpRequest, team: str) -> HttpResponse:
    return _to_provider(request, _provider_of(team))


@require_safe
@shows_refusal
def callback(request: HttpRequest, team: str) -> HttpResponse:
    provider = _provider_of(team)
    claims, next_url = protocol.finish(request, provider)
    arrival = arrivals.read_claims(provider, claims)
    try:
        user = arrivals.admit(provider=provider, arrival=arrival, address=client_address(request))
    except arrivals.NeedsProof:
        if not _proven(request, arrival):
            auth.logout(request)
        until = time.time() + PENDING_SECONDS
        request.session[PENDING] = [provider.tenant.slug, asdict(arrival), next_url, until]
        return redirect("sso-link")
    return _sign_in(request, user, provider, arrival, next_url)


@shows_refusal
def link(request: HttpRequest) -> HttpResponse:
    """Ties an existing account to the provider, once it has signed in by itself, or makes a separate one."""
    team, fields, next_url, until = request.session.get(PENDING, ["", {}, "", 0])
    provider = _provider_of(team) if until > time.time() else None
    if provider is None or provider.issuer != fields["issuer"]:
        raise Refusal("sso_expired", "This sign-in is too old. Start again.")
    arrival = arrivals.Arrival(**fields)
    user = _proven(request, arrival)
    if request.method == "POST" and "separate" in request.POST:
        user = arrivals.admit(
            provider=provider, arrival=arrival, address=client_address(request), separate=True
        )
        return _sign_in(request, user, provider, arrival, next_url)
    if user is None or request.method != "POST":
        context = {"provider": provider, "arrival": arrival, "proven": user}
        return render(
            request, "identity/link.html", context | {"member": arrivals.is_member(provider, arrival)}
        )
    arrivals.admit(provider=provider, arrival=arrival, address=client_address(request), proven=user)
    del request.session[PENDING]
    if provider.tenant.require_sso:
        return _sign_in(request, user, provider, arrival, next_url)
    signin.switch_tenant(request=request, user=user, tenant=str(provider.tenant_id))
    messages.info(request, f"You can now enter {provider.tenant.name} by single sign-on.")
    return _go_on(request, provider, arrival, next_url)


def _sign_in(
    request: HttpRequest, user: User, provider: SignInProvider, arrival: arrivals.Arrival, next_url: str
) -> HttpResponse:
    signin.sign_in_to_one_tenant(request, user, provider.tenant_id)
    return _go_on(request, provider, arrival, next_url)


def _go_on(
    request: HttpRequest, provider: SignInProvider, arrival: arrivals.Arrival, next_url: str
) -> HttpResponse:
    if arrivals.misses_groups(provider, arrival):
        context = {"advice": arrivals.TOO_MANY_GROUPS, "next": next_url}
        return render(request, "identity/groups_left_out.html", context)
    return HttpResponseRedirect(next_url)


def _provider_of(team: str) -> SignInProvider:
    provider = providers.find_provider(team)
    require_not_suspended(provider.tenant)
    return provider


def _proven(request: HttpRequest, arrival: arrivals.Arrival) -> User | None:
    user = request.user
    if isinstance(user, User) and user.email == arrival.email and not signin.only_tenant(request.session):
        return user
    return None


def _to_provider(request: HttpRequest, provider: SignInProvider) -> HttpResponse:
    if address := address_to_limit(request):
        counters = {f"single sign-on from {address}": STARTS_FROM_ONE_ADDRESS}
        attempts.count(counters, message="Too many sign-ins from this address. Wait a minute.")
    return HttpResponseRedirect(protocol.begin(request, provider, next_url=next_page(request)))
