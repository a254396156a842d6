import csv
import hashlib
import io
import json

import pytest

from profiles.audit import batches


def get(person, path="", **params):
    return person.api.get(f"/api/v1/audit/{path}", params)


def actions(person, **params):
    return [row["action"] for row in get(person, **params).json()["results"]]


def exported(person, **params):
    response = get(person, "export/", **params)
    assert response.streaming
    return response.getvalue().decode()


def test_filters_take_input_as_it_is_typed(team):
    placed = team.admin.actor.audit("hold.placed", team.member.principal, conversation="abc")
    team.owner.actor.audit("hold.lifted", team.teammate.principal)
    team.owner.actor.audit("holder.other", team.teammate.principal)
    team.outsider.actor.audit("hold.placed", team.outsider.principal)
    assert actions(team.auditor, action=" Hold ") == ["hold.lifted", "hold.placed"]
    assert actions(team.auditor, action="hold.placed", actor="") == ["hold.placed"]
    assert actions(team.auditor, actor="Admin@Example.com ") == ["hold.placed"]
    assert actions(team.auditor, actor_id=team.admin.principal.id) == ["hold.placed"]
    assert actions(team.auditor, object_id="ABC", object_type="Principal") == ["hold.placed"]
    assert actions(team.auditor, action="hold", since="2020-01-01") == ["hold.lifted", "hold.placed"]
    assert actions(team.auditor, action="hold", until=placed.created_at.isoformat()) == []


@pytest.mark.parametrize("bad", [{"since": "soon"}, {"actor": "a\0"}, {"actor_id": "1"}, {"format": "xls"}])
def test_a_bad_filter_is_named_and_exports_nothing(team, bad):
    response = get(team.auditor, "export/", **bad)
    assert (response.status_code, list(response.json()["fields"])) == (400, list(bad))
    assert actions(team.auditor, action="audit") == []


def test_an_export_ends_with_its_own_row_and_can_be_checked_elsewhere(team, monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 3)
    team.admin.actor.audit("test", team.member.principal, reason="İki\u2028satır\n", note="理由")
    rows = [json.loads(line) for line in exported(team.auditor).splitlines()]
    assert [row["seq"] for row in rows] == list(range(1, len(rows) + 1))
    assert (rows[-1]["action"], rows[-1]["actor"]) == ("audit.exported", team.auditor.email)
    previous = ""
    for row in rows:
        names = (
            "id tenant_id seq created_at actor_id actor address action object_type object_id reason details"
        )
        fields = [row["version"], previous, *(row[name] for name in names.split())]
        previous = hashlib.sha256(json.dumps(fields, separators=(",", ":")).encode()).hexdigest()
        assert row["hash"] == previous


def test_text_stays_text_in_a_spreadsheet(team):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t1", "\r=1", "＝1"]
    plain = ['a, "b"\n=c', "Причина", "a=b"]
    for reason in formulas + plain:
        team.admin.actor.audit("test", team.member.principal, reason=reason)
    text = exported(team.auditor, format="CSV", action="test")
    assert text.startswith("\ufeff")
    rows = csv.DictReader(io.StringIO(text[1:], newline=""))
    assert [row["reason"] for row in rows] == [f"'{formula}" for formula in formulas] + plain
    [own] = get(team.auditor, action="audit").json()["results"]
    assert (own["details"]["format"], own["details"]["filters"]) == ("csv", {"action": "test"})
