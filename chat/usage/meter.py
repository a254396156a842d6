"""The usage row of one model call: opened before the call, and settled after it. It needs no conversation."""

from dataclasses import asdict
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet

from chat.core.messages import Usage
from chat.models import Meter, ModelCall
from profiles.models import Profile
from profiles.money import to_nanos
from profiles.tenants import prepared

# An endpoint may report any number, and the sums must still fit the database's integers.
MOST_TOKENS = 10**8
MOST_NANOS = to_nanos(Decimal(100_000))


def month_of(time: datetime) -> date:
    return time.astimezone(UTC).date().replace(day=1)


@transaction.atomic(savepoint=False)
def open_call(
    *,
    principal_id: UUID,
    profile: Profile,
    purpose: str,
    prompt_tokens: int,
    conversation_id: UUID | None = None,
    turn_id: UUID | None = None,
    session_id: UUID | None = None,
) -> ModelCall:
    """Stores the prompt's estimate, which stands if the process dies during the call."""
    call = ModelCall(
        tenant_id=profile.tenant_id,
        principal_id=principal_id,
        conversation_id=conversation_id,
        turn_id=turn_id,
        logical_session_id=session_id,
        profile_id=profile.id,
        model=profile.model,
        purpose=purpose,
        estimated=True,
        settled=False,
    )
    _set_usage(call, profile, Usage(prompt_tokens, 0))
    prepared.insert(call)
    _add_to_meter(call, *_amounts(call))
    return call


@transaction.atomic(savepoint=False)
def settle_call(call_id: UUID, profile: Profile | None, usage: Usage, *, estimated: bool) -> ModelCall:
    """Puts the call's usage in the place of what the row had. Its cost is fixed now, at today's prices."""
    [call] = _locked(call_id)
    before = _amounts(call)
    _set_usage(call, profile, usage)
    call.estimated, call.settled = estimated, True
    prepared.save(call, *asdict(usage), "cost_nanos", "estimated", "settled")
    _add_to_meter(call, *(now - then for now, then in zip(_amounts(call), before, strict=True)))
    return call


@prepared.select
def _locked(call_id: UUID) -> QuerySet[ModelCall]:
    return ModelCall.objects.select_for_update().filter(pk=call_id)


def _set_usage(call: ModelCall, profile: Profile | None, usage: Usage) -> None:
    """Sets the tokens and the cost. With no profile, as when it is deleted, the cost stays."""
    for name, tokens in asdict(usage).items():
        setattr(call, name, min(tokens, MOST_TOKENS))
    if profile:
        call.cost_nanos = _cost(profile, call)


def _amounts(call: ModelCall) -> tuple[int, int]:
    return call.prompt_tokens + call.completion_tokens, call.cost_nanos or 0


def _add_to_meter(call: ModelCall, tokens: int, cost_nanos: int) -> None:
    # No row for the whole tenant: every turn in it would wait for that one row's lock.
    month = month_of(call.created_at)
    if not _add(call.principal_id, tokens, cost_nanos, month=month):
        first = Meter(tenant_id=call.tenant_id, month=month, principal_id=call.principal_id)
        Meter.objects.bulk_create([first], ignore_conflicts=True)
        _add(call.principal_id, tokens, cost_nanos, month=month)


@prepared.update
def _add(principal_id: UUID, tokens: int, cost_nanos: int, *, month: date) -> prepared.Change:
    added = {"tokens": F("tokens") + tokens, "cost_nanos": F("cost_nanos") + cost_nanos}
    return Meter.objects.filter(month=month, principal_id=principal_id), added


def _cost(profile: Profile, call: ModelCall) -> int | None:
    """The call's cost in billionths, or None if the profile has no price."""
    priced = (
        (max(call.prompt_tokens - call.cached_tokens - call.cache_write_tokens, 0), profile.input_price),
        (call.cached_tokens, _or_input(profile.cached_price, profile)),
        (call.cache_write_tokens, _or_input(profile.cache_write_price, profile)),
        (call.completion_tokens, profile.output_price),
    )
    amounts = [tokens * price for tokens, price in priced if price is not None]
    return min(to_nanos(sum(amounts, Decimal(0)) / 10**6), MOST_NANOS) if amounts else None


def _or_input(price: Decimal | None, profile: Profile) -> Decimal | None:
    return profile.input_price if price is None else price
