"""The pages on which a person lets an app into one tenant."""

import re
from typing import Any, cast
from urllib.parse import urlsplit

from allauth.idp.oidc import views as allauth_views
from allauth.idp.oidc.forms import ConfirmCodeForm
from allauth.idp.oidc.internal.oauthlib import device_codes
from allauth.idp.oidc.internal.oauthlib.utils import get_validator_context
from allauth.idp.oidc.models import Client
from django.contrib.auth.decorators import login_required
from django.core.cache import cache
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.response import TemplateResponse
from django.views.decorators.csrf import csrf_protect

from profiles.identity.oauth import clients, grants
from profiles.tenants import signin
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, forbidden
from profiles.tenants.middleware import identify
from profiles.tenants.models import User
from profiles.tenants.scopes import DESCRIPTIONS
from xsession.identity.pages import forms_may_leave, shows_refusal

NOTHING_CHOSEN = "Allow at least one thing, or deny the request."


class AuthorizationView(allauth_views.AuthorizationView):  # type: ignore[misc]
    template_name = "identity/consent.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context: dict[str, Any] = super().get_context_data(**kwargs)
        url = urlsplit(self._request_info["redirect_uri"])
        on_the_web = url.scheme == "https" and url.hostname not in clients.LOOPBACK
        return context | {
            **_question(self.request, self._scopes),
            "destination": url.hostname if on_the_web else "an app on this device",
            "error": NOTHING_CHOSEN if context["form"].errors else "",
        }

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        actor = _grantor(self.request)
        scopes = [scope for scope in form.cleaned_data["scopes"] if scope in actor.scopes]
        if not scopes:
            raise forbidden(NOTHING_CHOSEN)
        form.cleaned_data["scopes"] = scopes
        response: HttpResponse = super().form_valid(form)
        if grant_id := get_validator_context().grant_id:
            client = Client.objects.get(pk=self._request_info["client_id"])
            grants.consent(actor=actor, grant_id=grant_id, client=client, scopes=scopes)
        return response

    def _login_required(self, request: HttpRequest) -> None:
        """Done by `authorize`. `prompt` belongs to OpenID Connect, and the person is always asked."""


@login_required
@csrf_protect
@shows_refusal
def authorize(request: HttpRequest) -> HttpResponse:
    try:
        if "%00" in request.get_full_path() or (request.method == "POST" and not request.POST.get("request")):
            raise ValueError
        response = AuthorizationView.as_view()(request)
    except ValueError:
        raise Refusal("invalid_request", "The app's request is not well-formed.") from None
    if response.status_code == 200 and not isinstance(response, TemplateResponse):
        response.status_code = 400  # allauth's error page
    return forms_may_leave(response)


@login_required
@csrf_protect
@shows_refusal
def device(request: HttpRequest) -> HttpResponse:
    typed = re.sub(r"[^A-Z0-9]", "", request.GET.get("code", "").upper())[:20]
    form = ConfirmCodeForm({"code": f"{typed[:4]}-{typed[4:]}"} if "code" in request.GET else None)
    if not form.is_valid():
        return render(request, "identity/device.html", {"form": form})
    waiting = cache.get(device_codes.cache_device_code_key(form.device_code), {})
    asked = waiting.get("scope", [])
    context = {"client": form.client, "code": form.cleaned_data["code"], **_question(request, asked)}
    if request.method != "POST":
        return render(request, "identity/consent.html", context)
    actor, allowed = context["actor"], request.POST.get("action") == "grant"
    scopes = actor.scopes.intersection(asked, request.POST.getlist("scopes"))
    if allowed and not scopes:
        return render(request, "identity/consent.html", context | {"error": NOTHING_CHOSEN})
    if allowed:
        grants.consent(actor=actor, grant_id=waiting["grant_id"], client=form.client, scopes=scopes)
    if not device_codes.confirm_or_deny_device_code(request.user, form.device_code, confirm=allowed):
        raise Refusal("expired", "This code has expired. Start again on the device.")
    return render(request, "identity/device_done.html", context | {"allowed": allowed})


def _grantor(request: HttpRequest) -> Actor:
    """In the tenant that the page named, even if another tab has switched since."""
    tenant = request.POST.get("tenant") or request.GET.get("tenant", "")
    actor = identify(request, tenant=tenant)
    if actor is None:
        raise forbidden("You are not in that team, or this sign-in does not reach it.")
    return actor


def _question(request: HttpRequest, asked: list[str]) -> dict[str, Any]:
    actor = _grantor(request)
    described = [(scope, text) for scope, text in DESCRIPTIONS.items() if scope in asked]
    reachable = signin.reachable(cast(User, request.user), request.session)
    return {
        "actor": actor,
        "offered": [(scope, text) for scope, text in described if scope in actor.scopes],
        "withheld": [text for scope, text in described if scope not in actor.scopes],
        "others": [member.tenant for member in reachable if member != actor.principal],
    }
