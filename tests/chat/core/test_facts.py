import pytest

from chat.core.facts import carry, find_facts


def values(text):
    return [fact.value for fact in find_facts(text, from_user=True)]


@pytest.mark.parametrize(
    "value",
    [
        "BILL-4821",
        "https://example.org/a?b=1&c=2",
        "/srv/app/config.yaml",
        "/etc",
        "src/app.py",
        "~/notes",
        "C:\\Users\\kim",
        "ops@example.org",
        "db.internal:5432",
        "10.0.0.12",
        "v2.14.1",
        "2031-04-01",
        "9f86d081",
        "max_retries",
        "getUser",
        "--dry-run",
        "$1,250.50",
        "99.9%",
        "512MB",
        "#4821",
        "3f2504e0-4f89-11d3-9a0c-0305e82c3301",
        "отчёт_2031.xlsx",
    ],
)
@pytest.mark.parametrize("sentence", ["It is {}.", 'Take "{}", then go', "请看{}的内容。", "(`{}`)"])
def test_facts_are_found_without_the_punctuation_around_them(value, sentence):
    assert values(sentence.format(value)) == [value]


def test_plain_prose_has_none():
    assert values("Well... it's a well-known and/or odd thing, e.g. this: 1. Done? Да, всё-таки.") == []


def test_only_a_comma_between_digits_joins_two_words():
    assert values("a_1,b_2, 1,250,c_3 and 12,") == ["a_1", "b_2", "1,250", "c_3", "12"]


def test_a_number_is_carried_with_its_words():
    (fact,) = find_facts("We talked for ages. The staging port is 8443 for now. Bye", from_user=True)
    assert fact.text == "The staging port is 8443 for now"


def test_only_what_the_summary_lacks_is_carried_and_a_users_facts_go_first():
    noise = find_facts(" ".join(f"file_{n}.py" for n in range(100)), from_user=False)
    facts = [*find_facts("BILL-4821 and OPS-7 on port 80", from_user=True), *noise]
    kept, lost = carry(facts, "About OPS-7 and port 8080.", 40)
    assert [(fact.value, fact.carried) for fact in kept[:3]] == [
        ("BILL-4821", True),
        ("OPS-7", False),
        ("80", True),
    ]
    assert lost == 103 - len(kept) > 90
