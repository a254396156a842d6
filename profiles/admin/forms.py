"""The admin's way to change something: ask on a page, call a service, and say what came of it."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from profiles.admin.base import ReadOnlyAdmin, acting
from profiles.tenants.errors import Refusal

MOST_ROWS = 500


class PlainForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs | {"label_suffix": ""})


class ReasonForm(PlainForm):
    reason = forms.CharField(
        max_length=500,
        widget=forms.Textarea({"rows": 2}),
        help_text="It stays in the audit log for good, so quote no conversation in it.",
    )


def ask(
    page: ReadOnlyAdmin, request: HttpRequest, /, *, template: str = "admin/ask.html", **context: Any
) -> HttpResponse:
    shared = {**page.admin_site.each_context(request), "back": page.url("changelist")}
    return TemplateResponse(request, template, shared | {"list_name": page.menu_name} | context)


def row_action(
    label: str,
    *,
    explanation: str,
    form: type[forms.Form] = ReasonForm,
    applies: Callable[[Any], bool] = bool,
    danger: bool = False,
) -> Callable[[Callable[..., str]], Any]:
    """Makes a bulk action of `work(actor, row, **answers)`, which returns what became of the row.

    Each row has its own transaction, so one that is refused does not hold up the others.
    """

    def decorate(work: Callable[..., str]) -> Any:
        @admin.action(description=label, permissions=["manage"])
        def action(page: ReadOnlyAdmin, request: HttpRequest, chosen: QuerySet[Any]) -> HttpResponse | None:
            rows = list(chosen[: MOST_ROWS + 1])
            if not 0 < len(rows) <= MOST_ROWS:
                problem = f"Choose at most {MOST_ROWS} at a time." if rows else "What you chose is gone."
                messages.error(request, problem)
                return None
            answers = form(request.POST if "confirmed" in request.POST else None)
            if not answers.is_valid():
                # The page names each row, so that "all" cannot grow between the question and the answer.
                return ask(
                    page,
                    request,
                    title=label,
                    explanation=explanation,
                    form=answers,
                    submit=label,
                    danger=danger,
                    action=work.__name__,
                    rows=[(row.pk, page.name_of(row)) for row in rows],
                )
            outcomes: Counter[tuple[int, str]] = Counter()
            for row in rows:
                try:
                    outcomes[messages.SUCCESS, work(acting(request), row, **answers.cleaned_data)] += 1
                except Refusal as refusal:
                    outcomes[messages.ERROR, f"refused. {refusal.message}"] += 1
            for (level, outcome), count in outcomes.items():
                messages.add_message(request, level, f"{count} {outcome}")
            return None

        action.__name__ = work.__name__
        action.__dict__.update(applies=applies, danger=danger)
        return action

    return decorate
