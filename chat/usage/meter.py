"""Accounting for one model call. It needs no conversation."""

from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

from django.db import transaction
from django.db.models import F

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
def record_usage(
    *,
    principal_id: UUID,
    profile: Profile,
    purpose: str,
    usage: Usage,
    estimated: bool,
    conversation_id: UUID | None = None,
    turn_id: UUID | None = None,
) -> ModelCall:
    """The cost is fixed now: a later change of price leaves it alone."""
    prompt, completion = min(usage.prompt_tokens, MOST_TOKENS), min(usage.completion_tokens, MOST_TOKENS)
    call = ModelCall(
        tenant_id=profile.tenant_id,
        principal_id=principal_id,
        conversation_id=conversation_id,
        turn_id=turn_id,
        profile_id=profile.id,
        model=profile.model,
        purpose=purpose,
        prompt_tokens=prompt,
        completion_tokens=completion,
        estimated=estimated,
        cost_nanos=_cost(profile, prompt, completion),
    )
    prepared.insert(call)
    # No row for the whole tenant: every turn in it would wait for that one row's lock.
    month, amounts = month_of(call.created_at), (prompt + completion, call.cost_nanos or 0)
    if not _add(principal_id, *amounts, month=month):
        first = Meter(tenant_id=call.tenant_id, month=month, principal_id=principal_id)
        Meter.objects.bulk_create([first], ignore_conflicts=True)
        _add(principal_id, *amounts, month=month)
    return call


@prepared.update
def _add(principal_id: UUID, tokens: int, cost_nanos: int, *, month: date) -> prepared.Change:
    added = {"tokens": F("tokens") + tokens, "cost_nanos": F("cost_nanos") + cost_nanos}
    return Meter.objects.filter(month=month, principal_id=principal_id), added


def _cost(profile: Profile, prompt: int, completion: int) -> int | None:
    if profile.input_price is None and profile.output_price is None:
        return None
    millions = prompt * (profile.input_price or Decimal(0)) + completion * (
        profile.output_price or Decimal(0)
    )
    return min(to_nanos(millions / 10**6), MOST_NANOS)
