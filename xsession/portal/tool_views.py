"""Where a tool server's authorization page sends the browser back to."""

from typing import cast

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from chat.tools import grants
from profiles.tenants.client_address import client_address
from profiles.tenants.errors import Refusal, not_found
from profiles.tenants.models import User
from profiles.tenants.scoping import tenant_scope
from profiles.tenants.signin import actor_for_session


@require_GET
@login_required
def oauth_callback(request: HttpRequest) -> HttpResponse:
    if not settings.XSESSION_CHAT_ENABLED:
        raise Http404
    state, code, iss = (request.GET.get(name, "") for name in ("state", "code", "iss"))
    try:
        # The flow belongs to the tenant that it was started in, whichever one another tab has switched to.
        actor = actor_for_session(
            user=cast(User, request.user),
            session=request.session,
            address=client_address(request),
            tenant=grants.tenant_in(state),
        )
        if actor is None:
            raise not_found("authorization")
        with tenant_scope(actor.tenant_id):
            server = grants.finish_connecting(actor=actor, state=state, code=code, iss=iss)
    except Refusal as refusal:
        return render(request, "portal/bad_link.html", {"reason": refusal.message}, status=refusal.status)
    return redirect(f"/settings/tools/?connected={server.id}")
