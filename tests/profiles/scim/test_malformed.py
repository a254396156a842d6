"""Valid requests with a part replaced at random, by a fixed seed. SCIM is not in the OpenAPI schema."""

import copy
import os
import random

import pytest
from django.db import transaction

from tests.profiles.scim.provider import ENTERPRISE, GROUP, USER, listed, op, patch_of, work_email

ROUNDS = int(os.environ.get("SCIM_EXAMPLES", "150"))
PATHS = f"""members members.value members[value emails emails.value emails[type name name.givenName active id
    userName displayName externalId meta meta.created groups manager schemas password x509Certificates photos
    profileUrl roles.primary {ENTERPRISE} {ENTERPRISE}:manager.value {USER} {GROUP}:members $ref""".split()
PATHS += ['emails[type eq "work"]', "members[display pr].value", "members[x gt 1]", 'members[value co "a"]']
PATHS += ['members[$ref eq "a"]', 'members[value eq "\\ud800"]', "members[not (type eq null)]", "members pr"]
VALUES = [None, True, -1, 10**30, 1.5, "", " ", "a" * 600, "\x00", "\ud800", "ß" * 256, "http://[", "False"]
VALUES += [[], {}, [None], [[]], [{}], [{"value": None}], {"value": {}}, {"members": 1}, "Remove", "add"]
LITERALS = ['"a"', '""', "null", "true", "1e999", "9" * 40, '"\\ud800"', '"0001-01-01T00:00:00+14:00"', "("]


def spoiled(value, rng):
    if not (value and isinstance(value, dict | list)) or rng.random() < 0.1:
        return rng.choice(rng.choice([VALUES, PATHS]))
    value = copy.copy(value)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if isinstance(value, dict) and rng.random() < 0.15:
        value[rng.choice(PATHS)] = value.pop(key)
    else:
        value[key] = spoiled(value[key], rng)
    return value


def test_no_request_makes_the_server_fail(idp):
    rng, user = random.Random(1), idp.user()
    bodies = {
        "Users": {"schemas": [USER], "userName": "u", "emails": work_email("u@example.com"), "name": {"a": 1}}
        | {"active": True, "externalId": "e", "displayName": "U", ENTERPRISE: {"manager": {"value": "m"}}},
        "Groups": {"schemas": [GROUP], "displayName": "G", "externalId": "e", "members": listed(user)},
    }
    ids, statuses = {"Users": user, "Groups": idp.group("Sales", user)}, set()
    for _ in range(ROUNDS):
        kind = rng.choice(list(bodies))
        one, path = f"{kind}/{ids[kind]}", rng.choice(PATHS)
        operation = op(rng.choice(["add", "replace", "remove"]), rng.choice([path, None]), rng.choice(VALUES))
        filter = f"{path} {rng.choice(['eq', 'ne', 'co', 'gt', 'ew'])} {rng.choice(LITERALS)}"
        search = {"filter": rng.choice([filter, f"{path} pr", f"emails[{filter}]", f"members[{filter}]"])}
        parameter = rng.choice(
            ["count", "startIndex", "attributes", "excludedAttributes", "sortBy", "cursor"]
        )
        request = rng.choice(
            [
                ("POST", kind, spoiled(bodies[kind], rng), {}),
                ("PUT", one, spoiled(bodies[kind], rng), {}),
                ("PATCH", one, patch_of(operation), {}),
                ("PATCH", one, spoiled(patch_of(op("replace", None, bodies[kind])), rng), {}),
                ("GET", rng.choice([kind, ""]), None, search),
                (
                    "GET",
                    rng.choice([kind, one]),
                    None,
                    {parameter: rng.choice([path, "-1", "9" * 30, "\x00"])},
                ),
                ("POST", f"{kind}/.search", spoiled(search | {"count": 1, "attributes": [path]}, rng), {}),
            ]
        )
        with transaction.atomic():
            try:
                response = idp.send(*request[:3], **request[3])
            except Exception as error:
                raise AssertionError(ascii(request)) from error
            transaction.set_rollback(True)
        # 501 says that sorting and cursors are not supported.
        assert response.status_code < 500 or response.status_code == 501, request
        statuses.add(response.status_code)
    assert {200, 201, 204, 400} <= statuses


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b'\xef\xbb\xbf{"schemas": ["%s"], "userName": "a\\\\u0000"}' % USER.encode(), 201),
        (b"", 400),
        (b"\xff\xfe{", 400),
        (b"[" * 50_000, 400),
        (b" " * 70_000, 413),
        ({"schemas": [USER], "userName": "u", "title": "t" * 40_000}, 400),
    ],
    ids=["byte order mark", "empty", "not text", "deep", "large body", "large user"],
)
def test_bodies_at_the_limits(idp, body, status):
    assert idp.send("POST", "Users", body).status_code == status


def test_filters_at_the_limits(idp):
    assert idp.find("Users", " or ".join(['emails eq "a"'] * 115)) == []
    assert idp.find("Users", "not (" * 6 + 'emails[value eq "a"]' + ")" * 6) == []
    for filter in ("not (" * 300 + "id pr" + ")" * 300, " or ".join(["id pr"] * 1000)):
        assert idp.send("GET", "Users", filter=filter).status_code == 400
