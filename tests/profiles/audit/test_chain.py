from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from django.db import connection, models, transaction

from profiles.audit import batches, log
from profiles.audit.models import AppendOnlyError, Chain, Entry
from profiles.audit.verify import chained_tenants, verify_chain
from profiles.tenants.models import Tenant
from profiles.tenants.scoping import tenant_scope


def write(tenant_id, reason=""):
    return log.record(tenant_id=tenant_id, who=log.OPERATOR, action="test", target=Tenant(), reason=reason)


def unguarded(tenant_id, **where):
    """As someone with access to the database sees the table."""
    return models.QuerySet(Entry).filter(tenant_id=tenant_id, **where)


@pytest.fixture
def tenant(db, monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 2)
    tenant_id = uuid4()
    for number in range(5):
        write(tenant_id, f"причина 理由 {number}")
    return tenant_id


def test_a_sound_chain_gives_its_head(tenant):
    verdict = verify_chain(tenant)
    assert (verdict.rows, verdict.head, verdict.problem) == (5, unguarded(tenant).get(seq=5).hash, "")
    assert tenant in chained_tenants()


@pytest.mark.parametrize(
    "change",
    [
        {"id": uuid4()},
        {"version": 2},
        {"created_at": "2020-01-01T00:00:00Z"},
        {"actor_id": uuid4()},
        *({name: "x"} for name in ("actor", "address", "action", "object_type", "object_id", "reason")),
        {"details": "{ }"},
        {"hash": "0" * 64},
    ],
    ids=lambda change: next(iter(change)),
)
def test_the_first_altered_row_is_named(tenant, change):
    unguarded(tenant, seq=3).update(**change)
    unguarded(tenant, seq=4).update(reason="later")
    verdict = verify_chain(tenant)
    assert (verdict.rows, verdict.problem) == (2, "row 3 was altered")


@pytest.mark.parametrize("gone", [[1], [3, 4], [5], [1, 2, 3, 4, 5]])
def test_the_first_missing_row_is_named(tenant, gone):
    unguarded(tenant, seq__in=gone).delete()
    assert verify_chain(tenant).problem == f"row {gone[0]} is missing"


def test_a_last_row_with_a_new_hash_is_named(tenant):
    before, last = unguarded(tenant, seq__gte=4).order_by("seq")
    last.reason = "rewritten"
    unguarded(tenant, seq=5).update(reason=last.reason, hash=log.digest(last, before.hash))
    assert verify_chain(tenant).problem == "row 5 was altered"


def test_rows_past_the_recorded_end_are_named(tenant):
    models.QuerySet(Chain).filter(pk=tenant).update(seq=3)
    assert verify_chain(tenant).problem.startswith("row 4 lies past")


def test_only_a_kept_head_shows_a_chain_cut_short_with_its_end(tenant):
    kept = verify_chain(tenant).head
    write(tenant)
    assert not verify_chain(tenant, kept_head=f" {kept.upper()}\n").problem
    unguarded(tenant, seq__gt=3).delete()
    models.QuerySet(Chain).filter(pk=tenant).update(seq=3, hash=unguarded(tenant).get(seq=3).hash)
    assert not verify_chain(tenant).problem
    assert "kept head" in verify_chain(tenant, kept_head=kept).problem


def test_the_product_cannot_change_a_row(tenant):
    with tenant_scope(tenant):
        entry = Entry.objects.first()
        for change in (entry.save, entry.delete, Entry.objects.all().delete, Entry.objects.all().update):
            with pytest.raises(AppendOnlyError):
                change()


def test_the_chain_holds_under_concurrent_writers_and_checks(transactional_db):
    tenants = [uuid4(), uuid4()]

    def work(number):
        tenant_id, problems = tenants[number % 2], []
        for step in range(15):
            with transaction.atomic():
                write(tenant_id)
                transaction.set_rollback(step % 5 == 4)
            problems.append(verify_chain(tenant_id).problem)
        connection.close()
        return set(problems)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [{""}] * 8
    assert [verify_chain(tenant_id).rows for tenant_id in tenants] == [48, 48]
