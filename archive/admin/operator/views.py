"""The operator's pages. They stand beside the admin site, which needs a role in an active tenant.

They show names, addresses and figures, and nothing that a tenant's people wrote.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from archive.admin.operator import forms
from archive.tenancy import caps, deletion, server_exports, services
from archive.tenancy.overview import Overview, overviews
from archive.tenancy.preview import preview_deletion, what_may_be_left
from chat.usage.caps import COLUMNS, spelled
from profiles.admin.base import may_review
from profiles.audit.log import Who
from profiles.money import from_nanos
from profiles.sizes import rounded_size
from profiles.tenants import accounts, email_changes, members, signin
from profiles.tenants.actor import actor_of
from profiles.tenants.errors import Refusal, invalid
from profiles.tenants.models import Tenant, User
from profiles.tenants.operators import operator_of
from profiles.tenants.scopes import Role
from profiles.tenants.scoping import all_tenants, tenant_scope

PAGE_SIZE = 50
OWNERS_SHOWN = 10

View = Callable[..., HttpResponse]


def for_operators(view: View) -> View:
    """Calls the view with the operator, and with the tenant in the place of its id."""

    @wraps(view)
    @require_http_methods(["GET", "HEAD", "POST"])
    @login_required
    def checked(request: HttpRequest, id: UUID | None = None) -> HttpResponse:
        if (who := operator_of(request)) is None:
            if getattr(request.user, "is_operator", False) and signin.only_tenant(request.session):
                return render(request, "admin/operator/needs_password.html", status=403)
            raise PermissionDenied
        if id is None:
            return view(request, who)
        with all_tenants():
            tenant = Tenant.objects.filter(pk=id).first()
        if tenant is None:
            raise Http404
        return view(request, who, tenant)

    return checked


@for_operators
def tenants(request: HttpRequest, who: Who) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "").strip()
    with all_tenants():
        homes = members.active_members().filter(user__email=query.lower()).values("tenant")
        found = Tenant.objects.filter(Q(slug__icontains=query) | Q(name__icontains=query) | Q(pk__in=homes))
        page = Paginator(found.order_by("slug"), PAGE_SIZE).get_page(request.GET.get("page"))
    rows = [(each, _figures(each)) for each in overviews(page)]
    return _render(request, "tenants", title="Tenants", query=query, page=page, rows=rows)


@for_operators
def tenant(request: HttpRequest, who: Who, tenant: Tenant) -> HttpResponse:
    [overview] = overviews([tenant])
    with tenant_scope(tenant.id):
        owners = list(members.active_members().filter(role=Role.OWNER).order_by("created_at")[:OWNERS_SHOWN])
    exports = [(each, rounded_size(each.size)) for each in server_exports.exports_of(tenant.id)]
    shown = {"overview": overview, "figures": _figures(overview), "owners": owners, "exports": exports}
    return _render(request, "tenant", title=tenant.name, **shown)


@for_operators
def suspend(request: HttpRequest, who: Who, tenant: Tenant) -> HttpResponse:
    def act(reason: str) -> str:
        services.suspend(tenant_id=tenant.id, who=who, reason=reason)
        return f"{tenant.name} is suspended."

    explanation = "Its sign-ins, tokens, sockets and turns end at once. Nothing of it is lost."
    return _ask(request, tenant, "Suspend", forms.ReasonForm, act, explanation=explanation, danger=True)


@for_operators
def resume(request: HttpRequest, who: Who, tenant: Tenant) -> HttpResponse:
    def act(reason: str) -> str:
        services.resume(tenant_id=tenant.id, who=who, reason=reason)
        return f"{tenant.name} is active."

    explanation = "Its people and programs can come back with the passwords and tokens that they had."
    return _ask(request, tenant, "Resume", forms.ReasonForm, act, explanation=explanation)


@for_operators
def rename(request: HttpRequest, who: Who, tenant: Tenant) -> HttpResponse:
    def act(name: str, slug: str) -> str:
        renamed = services.rename(tenant_id=tenant.id, who=who, name=name, slug=slug)
        if warning := services.sso_warning(tenant, renamed):
            messages.warning(request, warning)
        return f"The tenant is named {renamed.name}, with the slug {renamed.slug}."

    initial = {"name": tenant.name, "slug": tenant.slug}
    return _ask(request, tenant, "Rename", forms.RenameForm, act, initial=initial)


@for_operators
def set_caps(request: HttpRequest, who: Who, tenant: Tenant) -> HttpResponse:
    def act(reason: str, **limits: int | None) -> str:
        caps.set_caps(tenant_id=tenant.id, who=who, caps=limits, reason=reason)
        return "The caps are saved."

    explanation = (
        "A cap below what the tenant has takes nothing away. Cost is in "
        f"{settings.XSESSION_CURRENCY}, at prices that the tenant sets, so the firm cap is on tokens."
    )
    initial = forms.CapsForm.present(tenant)
    return _ask(
        request, tenant, "Cap", forms.CapsForm, act, initial=initial, explanation=explanation, submit="Save"
    )


@for_operators
def export(request: HttpRequest, who: Who, tenant: Tenant) -> HttpResponse:
    def act(reason: str) -> str:
        path, problems = server_exports.write_export(tenant=tenant, who=who, reason=reason)
        if problems:
            unread = f"Parts that could not be read: {len(problems):,}. MISSING.txt in the ZIP names them."
            messages.error(request, unread)
        return f"Wrote {path.name} on the server."

    explanation = (
        "Its content and its audit log go into a ZIP file on the server, which is not encrypted. "
        "If this page times out, the export goes on, and appears on the tenant's page."
    )
    return _ask(request, tenant, "Export", forms.ReasonForm, act, explanation=explanation)


@for_operators
def delete(request: HttpRequest, who: Who, tenant: Tenant) -> HttpResponse:
    def act(slug: str, reason: str) -> str:
        if slug.lower() != tenant.slug:
            raise invalid("slug", f"The slug of this tenant is {tenant.slug}.")
        deletion.begin_deletion(tenant_id=tenant.id, who=who, reason=reason)
        return f"{tenant.name} is being deleted. It leaves this list when that is done."

    preview = preview_deletion(tenant.id)
    return _ask(
        request,
        tenant,
        "Delete",
        forms.DeleteForm,
        act,
        template="delete",
        then=reverse("operator:tenants"),
        explanation="This cannot be undone. Its exports on the server go too: copy one elsewhere to keep it.",
        stops=preview.stops,
        traces=what_may_be_left(),
        counts=[(name.replace("_", " "), count) for name, count in preview.counts.items() if count],
        submit="" if preview.stops else "Delete for good",
        danger=True,
    )


@for_operators
def change_address(request: HttpRequest, who: Who) -> HttpResponse:
    def act(present: str, email: str, tenant: str, force: bool) -> str:
        try:
            user = accounts.access_user(present, tenant=tenant)
        except Refusal as refusal:
            raise invalid("tenant" if refusal.code == "ambiguous" else "present", refusal.message) from None
        changed = email_changes.change_for_operator(
            user=user, email=email, who=who, despite_other_account=force
        )
        return f"{user.email} now signs in as {changed.email}."

    explanation = (
        "The person keeps their password and all that they own, in each of their tenants. Whoever reads the "
        "new mailbox may be able to reset the password, so be sure of who is asking."
    )
    return _ask(
        request, None, "Change an address", forms.AddressForm, act, explanation=explanation, submit="Change"
    )


def _ask(
    request: HttpRequest,
    tenant: Tenant | None,
    verb: str,
    form_class: type[forms.OperatorForm],
    act: Callable[..., str],
    *,
    initial: dict[str, str] | None = None,
    template: str = "ask",
    then: str = "",
    **context: Any,
) -> HttpResponse:
    """Shows the form and, once it is valid, calls `act` with its fields and says what that returns."""
    form = form_class(request.POST if request.method == "POST" else None, initial=initial)
    back = reverse("operator:tenant", args=[tenant.id]) if tenant else reverse("operator:tenants")
    if form.is_valid():
        try:
            messages.success(request, act(**form.cleaned_data))
            return redirect(then or back)
        except Refusal as refusal:
            form.refuse(refusal)
    title, back_name = (f"{verb} {tenant.name}", tenant.name) if tenant else (verb, "Tenants")
    return _render(
        request,
        template,
        title=title,
        form=form,
        back=back,
        back_name=back_name,
        **{"submit": verb} | context,
    )


def _render(request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    shared = {
        "in_a_tenant": actor_of(request) is not None,
        "may_review": may_review(request),
        "sso_tenants": signin.closed_to_password(cast(User, request.user), request.session),
    }
    return render(request, f"admin/operator/{template}.html", shared | context)


def _figures(overview: Overview) -> list[dict[str, Any]]:
    """What the tenant uses of each thing that can be capped, beside its cap."""
    cost, currency = from_nanos(overview.cost_nanos), settings.XSESSION_CURRENCY
    uses = {
        "storage": ("Storage", overview.stored_bytes, rounded_size(overview.stored_bytes)),
        "members": ("Members", overview.members, f"{overview.members:,}"),
        "tokens": ("Tokens this month", overview.tokens, f"{overview.tokens:,}"),
        "cost": ("Cost this month", overview.cost_nanos, f"{cost:,.2f} {currency}"),
    }
    figures = []
    for measure, (label, used, shown) in uses.items():
        figure: dict[str, Any] = {"label": label, "used": shown}
        if (cap := getattr(overview.tenant, COLUMNS[measure])) is not None:
            figure |= {"cap": spelled(measure, cap), "reached": used >= cap}
        figures.append(figure)
    return figures
