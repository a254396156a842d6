"""What an offboarding notes of each thing: its counts, the former owner, and the audit row."""

from archive.offboarding.models import Offboarding
from archive.retention.models import FormerOwner
from profiles.tenants.actor import Actor
from profiles.tenants.models import PublicRow


def count(counts: dict[str, int], name: str) -> None:
    counts[name] = counts.get(name, 0) + 1


def record_change_of_owner(offboarding: Offboarding, row: PublicRow, noun: str) -> None:
    """Call it in the transaction that changes the owner, so that no hold on the leaver ever misses it."""
    former = FormerOwner(tenant_id=row.tenant_id, object_id=row.id, member_id=offboarding.member_id)
    FormerOwner.objects.bulk_create([former], ignore_conflicts=True)
    Actor(offboarding.requested_by).audit(
        f"{noun}.handed_over",
        row,
        reason=offboarding.reason,
        giver=offboarding.member_id,
        receiver=offboarding.receiver_id,
        offboarding=offboarding.id,
    )
