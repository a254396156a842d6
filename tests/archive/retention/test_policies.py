from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from archive.policies import policies, tasks
from archive.retention.models import Policy, Review
from tests.archive.retention import desk
from tests.archive.retention.desk import CONVERSATIONS, QUEUE, act, status
from tests.support import moves
from tests.support.waiting import wait_until

ADD = "retention/policy/add"
TERMS = {"name": "Tidy", "archive_after_days": 30, "review_after_days": 90, "enabled": "on"}


def add_policy(person, **terms):
    assert desk.submit(person, ADD, confirmed="yes", **TERMS | terms).status_code == 302
    return desk.listed(person, "retention/policy")[-1]


def run(person, policy):
    said = act(person, "retention/policy", "run", policy.pk)
    moves.run_jobs()
    return said


def test_a_policy_does_what_its_preview_shows_and_never_deletes(team):
    idle, fresh = desk.chat(team.member, idle_days=31), desk.chat(team.member, idle_days=29)
    old, recent = desk.archived_chat(team.member, days=9000), desk.archived_chat(team.member, days=89)
    foreign = desk.chat(team.outsider, idle_days=31)
    preview = desk.submit(team.admin, ADD, **TERMS).context["preview"]
    assert [str(row.id) for row in preview["idle_rows"]] == [idle]
    assert [str(row.conversation_id) for row in preview["old_rows"]] == [old]
    assert desk.listed(team.admin, "retention/policy") == []

    policy = add_policy(team.admin)
    assert run(team.admin, policy) == "1 run: 1 being archived, 1 queued for review."
    assert run(team.admin, policy) == "1 run: 0 being archived, 0 queued for review."
    assert [status(team.member, id) for id in (idle, old, recent, fresh)] == ["archived"] * 3 + ["active"]
    assert status(team.outsider, foreign) == "active"
    [queued] = desk.listed(team.admin, QUEUE)
    assert (str(queued.conversation_id), queued.reason) == (old, "Tidy: archived for 90 days")
    assert desk.trail(team.auditor, idle)[-1] == ("retention policy", "conversation.archived")


def test_a_policy_for_one_member_leaves_the_others(team):
    ids = [desk.chat(person, idle_days=31) for person in (team.member, team.teammate)]
    run(team.admin, add_policy(team.admin, member_id=team.member.principal.id))
    assert [status(team.admin, id) for id in ids] == ["archived", "active"]


def test_a_restored_conversation_leaves_the_queue_and_is_not_archived_again(team):
    id, policy = desk.archived_chat(team.member, days=100), add_policy(team.admin)
    run(team.admin, policy)
    assert act(team.admin, QUEUE, "restore", desk.listed(team.admin, QUEUE)[0].pk) == "1 being restored."
    moves.run_jobs()
    run(team.admin, policy)
    assert (status(team.member, id), desk.listed(team.admin, QUEUE, state="all")) == ("active", [])


def test_what_is_kept_comes_back_on_its_date(team):
    desk.archived_chat(team.member, days=100)
    policy = add_policy(team.admin)
    run(team.admin, policy)
    [queued], today = desk.listed(team.admin, QUEUE), timezone.localdate()
    late = {
        "action": "keep",
        "_selected_action": queued.pk,
        "confirmed": "yes",
        "reason": "Tax",
        "until": today,
    }
    assert "after today" in desk.submit(team.admin, QUEUE, **late).text
    act(team.admin, QUEUE, "keep", queued.pk, until=today + timedelta(days=2))
    run(team.admin, policy)
    assert (desk.listed(team.admin, QUEUE), desk.listed(team.admin, QUEUE, state="kept")) == ([], [queued])
    with team.admin.scope():
        Review.objects.update(keep_until=today)
    assert desk.listed(team.admin, QUEUE) == [queued]


def test_a_run_starts_a_bounded_number_of_archives(team, monkeypatch):
    monkeypatch.setattr(policies, "MOST_MOVING", 2)
    for _ in range(3):
        desk.chat(team.member, idle_days=31)
    policy = add_policy(team.admin)
    assert [run(team.admin, policy)[7] for _ in range(3)] == ["2", "1", "0"]


def test_a_change_is_audited_with_both_sides_and_an_empty_policy_is_refused(team):
    policy = add_policy(team.admin)
    edit = f"retention/policy/{policy.pk}/edit"
    assert "at least one" in desk.submit(team.admin, edit, name="Nothing", confirmed="yes").text
    desk.submit(team.owner, edit, confirmed="yes", **TERMS | {"archive_after_days": " 60 "})
    act(team.owner, "retention/policy", "remove", policy.pk)
    removed, changed, _ = team.auditor.api.get("/api/v1/audit/", {"action": "policy"}).json()["results"]
    assert [changed["details"][side]["archive_after_days"] for side in ("before", "after")] == [30, 60]
    assert (removed["action"], removed["reason"]) == ("policy.removed", "Because")


def test_the_lists_find_titles_in_any_case_and_cost_the_same_for_more_rows(team):
    policy, client = add_policy(team.admin), team.admin.browser()

    def cost_after_adding(*titles):
        for title in titles:
            desk.archived_chat(team.member, days=100, title=title)
        run(team.admin, policy)
        with CaptureQueriesContext(connection) as queries:
            for page in ("", f"{QUEUE}/", f"{CONVERSATIONS}/", "audit/entry/"):
                assert client.get(f"/admin/{page}").status_code == 200
        return len(queries)

    assert cost_after_adding("Отчёт (май)") == cost_after_adding("Two", "Three")
    client.post(f"/admin/{CONVERSATIONS}/titles/", {"reason": "Why"}, format="multipart")
    found = client.get(f"/admin/{QUEUE}/", {"q": " ОТЧЁТ (м"}).context["cl"].result_list
    assert [row.conversation.title for row in found] == ["Отчёт (май)"]
    assert len(desk.listed(team.admin, QUEUE, owner=team.member.principal.id, age=90)) == 3
    assert desk.listed(team.admin, QUEUE, age=365) == desk.listed(team.admin, QUEUE, legal_hold="yes") == []


def test_many_workers_run_a_policy_once_a_period(transactional_db, team, settings, monkeypatch):
    settings.XSESSION_RETENTION_SECONDS = 10**9
    scheduled = add_policy(team.admin)
    with team.admin.scope():
        Policy.objects.create(tenant_id=team.admin.tenant_id, name="Paused", enabled=False)
    runs = []
    monkeypatch.setattr(policies, "run", runs.append)

    def tick(_):
        tasks.run_due()
        connection.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(tick, range(12)))
    assert runs == [scheduled]


@pytest.mark.one_process
def test_the_schedule_runs_policies_and_the_admin_works_with_chat_turned_off(new_stack):
    stack = new_stack(XSESSION_RETENTION_SECONDS="1", XSESSION_CHAT_ENABLED="false")
    owner = stack.client()
    cookie = stack.python(f"""
from django.test import Client
me = Principal.objects.get()
Conversation.objects.create(tenant=me.tenant, owner=me, title="Old plans", updated_at="2020-01-01T00:00Z")
Policy.objects.create(tenant=me.tenant, name="Tidy", archive_after_days=30, review_after_days=0)
client = Client()
client.force_login(User.objects.get(email={owner.email!r}))
result = client.cookies["xsession"].value
""")
    old = stack.python("result = Conversation.objects.get().id")
    stack.start()
    wait_until(lambda: owner.all("audit/", action="review.queued"), "the policy to archive and queue it")
    assert [row["action"] for row in owner.all("audit/", actor="retention policy")] == [
        "review.queued",
        "conversation.archived",
    ]
    for page in ("", f"{QUEUE}/", f"{CONVERSATIONS}/"):
        response = owner.request("GET", f"{stack.url}/admin/{page}", cookies={"xsession": cookie})
        assert (f"Conversation {old[:8]}" if page else "1 archived") in response.text
    assert "Traceback" not in stack.log()
