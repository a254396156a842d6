"""The pages on which a person lets an app into one tenant."""

from typing import Any, cast
from urllib.parse import parse_qs, urlsplit

from allauth.idp.oidc import views as allauth_views
from allauth.idp.oidc.models import Token as ProtocolToken
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.response import TemplateResponse
from django.views.decorators.csrf import csrf_protect

from profiles.identity.oauth import client_documents, clients, device_codes, grants
from profiles.tenants import attempts, signin
from profiles.tenants.actor import Actor
from profiles.tenants.errors import Refusal, forbidden
from profiles.tenants.middleware import identify
from profiles.tenants.models import User
from profiles.tenants.scopes import DESCRIPTIONS
from xsession.identity.pages import forms_may_leave, shows_refusal

NOTHING_CHOSEN = "Allow at least one thing, or deny the request."
WRONG_DEVICE_CODES = [(10, attempts.MINUTE)]
DOCUMENT_FETCHES = [(30, attempts.MINUTE)]


class AuthorizationView(allauth_views.AuthorizationView):  # type: ignore[misc]
    template_name = "identity/consent.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context: dict[str, Any] = super().get_context_data(**kwargs)
        client = context["client"]
        # allauth has checked the address against the client's own.
        url = urlsplit(self.request.GET.get("redirect_uri") or client.get_redirect_uris()[0])
        on_the_web = url.scheme == "https" and url.hostname not in clients.LOOPBACK
        return context | {
            **_question(self.request, [scope for scope, _ in context["form"].fields["scopes"].choices]),
            "publisher": urlsplit(client.id).hostname,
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
        for code in parse_qs(urlsplit(response.get("Location", "")).query).get("code", []):
            if issued := ProtocolToken.objects.lookup(ProtocolToken.Type.AUTHORIZATION_CODE, code):
                grants.consent(
                    actor=actor, grant_id=issued.get_grant_id(), client=issued.client, scopes=scopes
                )
        return response


@login_required
@csrf_protect
@shows_refusal
def authorize(request: HttpRequest) -> HttpResponse:
    try:
        if "%00" in request.get_full_path() or (request.method == "POST" and not request.POST.get("request")):
            raise ValueError
        _drop_prompt(request)
        client_id = request.GET.get("client_id", "")
        if request.method == "GET" and client_documents.is_document_address(client_id):
            counters = {f"client documents of {request.user.pk}": DOCUMENT_FETCHES}
            attempts.count(counters, message="Too many requests. Wait a minute.")
            client_documents.load(client_id)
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
    if "code" not in request.GET:
        return render(request, "identity/device.html")
    counters = {f"device codes of {request.user.pk}": WRONG_DEVICE_CODES}
    try:
        with attempts.guess(counters, message="Too many wrong codes. Wait a minute."):
            code = device_codes.find_waiting(request.GET["code"])
    except Refusal as refusal:
        return render(request, "identity/device.html", {"error": refusal.message})
    context = {"client": code.client, "code": code.user_code, **_question(request, code.scopes)}
    if request.method != "POST":
        return render(request, "identity/consent.html", context)
    actor, allowed = context["actor"], request.POST.get("action") == "grant"
    scopes = actor.scopes.intersection(code.scopes, request.POST.getlist("scopes"))
    if allowed and not scopes:
        return render(request, "identity/consent.html", context | {"error": NOTHING_CHOSEN})
    device_codes.answer(actor=actor, code=code, scopes=scopes if allowed else None)
    return render(request, "identity/device_done.html", context | {"allowed": allowed})


def _drop_prompt(request: HttpRequest) -> None:
    """Hides `prompt` from allauth. It belongs to OpenID Connect, and here the person is always asked."""
    query = request.GET.copy()
    if query.pop("prompt", None):
        request.GET = query  # type: ignore[assignment]
        request.META["QUERY_STRING"] = query.urlencode()


def _grantor(request: HttpRequest) -> Actor:
    """Who is granting: the person in the tenant that the page named, even if another tab has switched."""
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
