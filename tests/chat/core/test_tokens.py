import pytest
from hypothesis import given
from hypothesis import strategies as st

from chat.core.tokens import estimate_text, head_within, tail_within
from tests.chat.core.histories import seeded


@pytest.mark.parametrize(
    ("character", "tokens"),
    [
        ("a", 2),
        (" ", 2),
        ("A", 12),
        ("7", 14),
        ("{", 10),
        ("я", 5),
        ("é", 20),
        ("数", 20),
        ("🙂", 40),
        ("\ud83d", 20),
    ],
)
def test_each_kind_of_character_has_its_weight(character, tokens):
    assert estimate_text(character * 10) == tokens


@seeded
@given(st.text(), st.integers(-2, 60))
def test_a_beginning_or_ending_is_the_longest_that_fits(text, tokens):
    head, tail = head_within(text, tokens), tail_within(text, tokens)
    assert text.startswith(head)
    assert text.endswith(tail)
    assert max(estimate_text(head), estimate_text(tail)) <= max(tokens, 0)
    assert head == text or estimate_text(text[: len(head) + 1]) > tokens
    assert tail == text or estimate_text(text[-len(tail) - 1 :]) > tokens
