from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from landing.rewards import keyed_sums

pytestmark = pytest.mark.unit


@given(st.lists(st.lists(st.tuples(st.integers(-2, 2), st.sampled_from([0, 7, 2**40]), st.integers(-3, 3)))))
def test_sums_equal_those_of_a_counter(batches):
    sums, expected = keyed_sums.KeyedSums(2, 1), Counter()
    for index, batch in enumerate(batches):
        first, second, values = np.array(batch, np.int64).reshape(-1, 3).T
        sums.add_rows([first, second], [values])
        for *key, value in batch:
            expected[tuple(key)] += value
        if index % 2:
            sums.compute_sums()
    assert sums.compute_sums().T.tolist() == sorted([*key, value] for key, value in expected.items() if value)
