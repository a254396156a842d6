"""Which admins could be behind an account: those who lately invited it, or changed its password or address.

An admin can use the links that they make, so the rules that need two people ask here.
"""

from datetime import timedelta
from uuid import UUID

from django.contrib.auth.hashers import check_password
from django.db.models import QuerySet
from django.utils import timezone

from profiles.tenants.models import Grant, Principal, Sponsorship, User
from profiles.tenants.scoping import all_tenants

COUNTS_FOR = timedelta(days=7)
RESET_SHOWN_FOR = timedelta(days=30)


def record(*, member: Principal, sponsor_id: UUID, kind: str, replaced_password: str = "") -> None:
    """Notes that the sponsor let the member in just now. Call it in the tenant's scope."""
    Sponsorship.objects.filter(created_at__lt=timezone.now() - RESET_SHOWN_FOR).delete()
    Sponsorship.objects.create(
        tenant_id=member.tenant_id,
        member=member,
        sponsor_id=sponsor_id,
        kind=kind,
        replaced_password=replaced_password,
    )


def could_be_one_person(first_id: UUID, second_id: UUID) -> bool:
    """Whether one principal sponsored the other, or a third both, directly or through other accounts."""
    return bool(_people_behind(first_id) & _people_behind(second_id))


def changed_address_lately(user: User) -> bool:
    """Whether a tenant gave the account its address so lately that the person may not have noticed yet."""
    with all_tenants():
        changes = _recent(user, Sponsorship.Kind.ADDRESS)
        return changes.filter(created_at__gt=timezone.now() - COUNTS_FOR).exists()


def reset_notices(user: User) -> list[str]:
    """Tells the person of each time lately that an admin set their password or address, the latest first."""
    with all_tenants():
        changes = _recent(user, Sponsorship.Kind.PASSWORD, Sponsorship.Kind.ADDRESS)
        return [_notice(change) for change in changes.order_by("-created_at")[:5]]


def notice_for_replaced_password(user: User, password: str) -> str:
    """Tells someone who gives their former password why it no longer works. Empty for anyone else."""
    with all_tenants():
        resets = _recent(user, Sponsorship.Kind.PASSWORD).exclude(replaced_password="").order_by("created_at")
        # Each check is a slow hash. The first is kept, so that resetting again cannot hide it.
        for reset in {resets.first(), resets.last()}:
            if reset and check_password(password, reset.replaced_password):
                return _notice(reset)
    return ""


def _recent(user: User, *kinds: str) -> QuerySet[Sponsorship]:
    return Sponsorship.objects.select_related("sponsor__user").filter(
        member__user=user, kind__in=kinds, created_at__gt=timezone.now() - RESET_SHOWN_FOR
    )


def _notice(reset: Sponsorship) -> str:
    if reset.kind == Sponsorship.Kind.ADDRESS:
        return (
            f"Your email address was changed on {reset.created_at:%Y-%m-%d at %H:%M} UTC by {reset.sponsor}. "
            "If you did not expect that, tell another admin or the server's operator."
        )
    return (
        f"Your password was set on {reset.created_at:%Y-%m-%d at %H:%M} UTC with a link made by "
        f"{reset.sponsor}. If you did not do that, tell another admin or the server's operator."
    )


def _people_behind(principal_id: UUID) -> set[UUID]:
    recent = Sponsorship.objects.filter(created_at__gt=timezone.now() - COUNTS_FOR)
    found: set[UUID] = set()
    fresh = {principal_id}
    while fresh:
        found |= fresh
        sponsors = recent.filter(member__in=fresh).values_list("sponsor_id", flat=True)
        # A service is whoever was shown its secret, for as long as it has that secret.
        holders = Grant.objects.filter(principal__in=fresh).values_list("secret_shown_to", flat=True)
        fresh = {each for each in (*sponsors, *holders) if each} - found
    return found
