"""The PostgreSQL of the tests is in the C locale, so neither database knows the case of these letters."""

import pytest

from profiles.tenants.models import User

NAMES = ["Élodie Øst", "ΟΔΥΣΣΕΎΣ", "Жанна", "İlkay", "Straße", "a.b*c?[d]%_\\^$(", "Kim\n", "Kim"]


@pytest.mark.django_db
def test_lookups_ignore_the_case_of_every_letter_and_take_signs_as_they_are():
    User.objects.bulk_create(User(email=f"{at}@example.com", name=name) for at, name in enumerate(NAMES))

    for lookup, typed, expected in [
        ("icontains", "éLODIE ø", [0]),
        ("icontains", "elodie", []),
        ("iexact", "οδυσσεύς", [1]),
        ("istartswith", "жАН", [2]),
        ("istartswith", "анна", []),
        ("iendswith", "АННА", [2]),
        ("iendswith", "жан", []),
        ("icontains", "ilkay", [3]),
        ("icontains", "STRAẞE", [4]),
        ("iexact", NAMES[5].upper(), [5]),
        *(("icontains", sign, [5]) for sign in ".*?[]%_\\^$("),
        ("iexact", "kIM", [7]),
        ("iexact", "\N{KELVIN SIGN}im", []),
        ("icontains", "", range(8)),
        ("icontains", "é" * 1000, []),
        ("icontains", "é" * 20_000, []),
    ]:
        found = User.objects.filter(**{f"name__{lookup}": typed}).values_list("name", flat=True)
        assert set(found) == {NAMES[at] for at in expected}, (lookup, typed)


def test_members_are_found_in_any_case_by_the_api_and_the_admin(team):
    User.objects.filter(pk=team.member.user.pk).update(name="Élodie")

    listed = team.owner.api.get("/api/v1/members/", {"q": "éLO"}).json()["results"]
    page = team.owner.browser().get("/admin/tenants/principal/", {"q": "éLO"})

    assert [each["email"] for each in listed] == [team.member.email]
    assert list(page.context["cl"].result_list) == [team.member.principal]
