import pytest

from chat.core.budget import Budget, Correction, level_of


@pytest.mark.parametrize(
    ("window", "output", "safety", "limit"),
    [(8192, 2048, 256, 5888), (32768, 8192, 1024, 23552), (1_000_000, 32768, 31250, 935982)],
)
def test_reserves_are_recommended_from_the_window(window, output, safety, limit):
    budget = Budget.of(window)
    assert (budget.output_reserve, budget.safety_reserve, budget.input_limit) == (output, safety, limit)


def test_reserves_can_be_overridden_but_not_so_that_nothing_is_left():
    assert Budget.of(8192, output_reserve=100, safety_reserve=0).input_limit == 8092
    with pytest.raises(ValueError, match="leaves too little"):
        Budget.of(8192, output_reserve=8000)


def test_a_smaller_real_limit_shrinks_the_reserves_too():
    budget = Budget.of(128_000).within(6000)
    assert (budget.context_window, budget.output_reserve, budget.input_limit) == (6000, 1500, 4125)


@pytest.mark.parametrize(
    ("pressure", "level"), [(0.749, "green"), (0.75, "yellow"), (0.949, "yellow"), (0.95, "red")]
)
def test_levels(pressure, level):
    assert level_of(pressure) == level


def corrected(estimated, reported):
    return Budget(8192, 0, 0, Correction.measured(estimated=estimated, reported=reported, through_seq=10))


def test_an_undercount_raises_every_estimate():
    assert corrected(1000, 1400).count(1000, seq=11) == 1470


def test_an_overcount_lowers_only_what_the_provider_has_counted():
    budget = corrected(1000, 400)
    assert [budget.count(1000, seq) for seq in (10, 11, 0)] == [500, 1000, 1000]


def test_an_implausibly_low_count_is_ignored():
    assert corrected(5000, 10).count(1000, seq=1) == 1000


def test_what_a_provider_adds_to_a_short_request_is_overhead_not_a_ratio():
    budget = corrected(20, 520)
    assert (budget.count(1000), budget.overhead) == (1000, 500)
