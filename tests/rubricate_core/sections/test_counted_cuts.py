from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricate_core.sections.counted_cuts import Limit, best_cuts


def offsets_of(lengths):
    ends = np.cumsum(np.array(lengths) + 1) - 1
    return np.stack([ends - lengths, ends], axis=1)


def sizes(offsets, cuts):
    return [offsets[after - 1, 1] - offsets[first, 0] for first, after in pairwise([0, *cuts, len(offsets)])]


@given(st.lists(st.integers(1, 40), min_size=1, max_size=8), st.integers(0, 60), st.integers(10, 150), st.data())
def test_a_cut_is_found_exactly_where_the_limits_allow_one(lengths, least, most, data):
    offsets, count = offsets_of(lengths), data.draw(st.integers(1, len(lengths)))
    every = map(list, combinations(range(1, len(lengths)), count - 1))
    allowed = [cuts for cuts in every if all(least <= size <= most for size in sizes(offsets, cuts))]
    found = best_cuts(offsets, np.zeros(len(lengths)), count, [Limit(offsets, least, most)])
    assert found in allowed if allowed else found is None


def test_the_likeliest_places_win_unless_they_leave_a_sliver():
    gains = np.full(100, -8.0)
    gains[[1, 20, 21, 70]] = 0, -1, -0.5, -1
    assert best_cuts(offsets_of([50] * 100), gains, 3) == [21, 70]


@pytest.mark.slow
@pytest.mark.parametrize("count", [2, 50, 3000])
def test_a_book_is_cut_as_tightly_as_a_limit_demands(count):
    offsets, gains = offsets_of([49] * 12_000), np.random.default_rng(0).normal(size=12_000)
    assert len(best_cuts(offsets, gains, count)) == count - 1
    cuts = best_cuts(offsets, gains, count, [Limit(offsets, most=600_000 // count)])
    assert set(np.diff([0, *cuts, 12_000])) == {12_000 // count}
