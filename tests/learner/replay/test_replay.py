import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.verdict.campaigns import Campaign, Setup
from benchmarks.verdict.measures import check_replay
from learner import LEARNERS
from learner.replay import VisitLog, replay_action, replay_equal_split, replay_learner
from learner.replay.visit_log import MAX_PERIODS
from learner.simulation.scenarios import Scenario


def make_log(*phases, size=50_000):
    """Each phase gives the weights of a, b and c, which convert at 10%, 5% and 2%."""
    log, rng = VisitLog("abc"), np.random.default_rng(0)
    for number, weights in enumerate(phases):
        action = rng.choice(3, size, p=weights)
        rewards = rng.random(size) < np.array([0.1, 0.05, 0.02])[action]
        log.add((number * size + np.arange(size)) * 10, action, np.zeros(size, int), np.array(weights)[action], rewards)
    return log


def test_fixed_policies_earn_their_rates():
    log = make_log([0.8, 0.1, 0.1])
    assert replay_action(log, "b").earned.value == pytest.approx(2500, rel=0.15)
    assert replay_action(log, "b").change.high < 0 < replay_action(log, "a").change.low
    assert replay_equal_split(log).earned.value == pytest.approx(50_000 * 0.17 / 3, rel=0.08)


def test_an_action_is_replayed_only_while_it_was_live():
    log = make_log([0.5, 0.5, 0], [0.4, 0.3, 0.3])
    replay = replay_action(log, "c")
    assert (replay.visitors, replay.left_out) == pytest.approx((50_000, 50_000), rel=0.01)
    assert replay.earned.low < 1000 < replay.earned.high < 1300
    assert replay.logged == pytest.approx(50_000 * 0.061, rel=0.06)
    assert replay_equal_split(log).earned.value == pytest.approx(50_000 * (0.075 + 0.17 / 3), rel=0.04)


def test_a_learner_is_offered_only_the_live_actions():
    log = make_log([0, 0.5, 0.5], [0.5, 0.5, 0], size=20_000)
    assert replay_learner(log, "equal_split").earned.value == pytest.approx(20_000 * (0.035 + 0.075), rel=0.06)
    learned = replay_learner(log, "interval_estimate")
    assert learned.earned.low < 20_000 * (0.05 + 0.1) * 0.98 < learned.earned.high
    assert learned.change.low > 0


@pytest.mark.parametrize("id", LEARNERS)
def test_every_learner_can_be_replayed(id):
    replay = replay_learner(make_log([0.4, 0.3, 0.3], size=300), id)
    assert 0.02 * 300 < replay.earned.value < 0.15 * 300


def test_intervals_cover_simulated_truth():
    setup = Setup(Scenario(visitors=10_000, swing=0.5), refreshes=1 / 6, operator=True)
    checks = [check_replay(Campaign(setup, seed)) for seed in range(40)]
    for name in checks[0]:
        assert np.mean([is_covered for check in checks for is_covered in check[name]]) >= 0.9, name


def test_a_learners_interval_covers_its_own_run():
    setup = Setup(Scenario(3, 0.08, 1500), refreshes=1 / 2)
    ids = ["interval_estimate_classic"]
    assert np.mean([check_replay(Campaign(setup, seed), ids)[ids[0]] for seed in range(15)]) >= 0.85


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(1, 3000), st.integers(1, 6), st.sampled_from([1, 1e4, 1e9]))
def test_chunks_in_any_order_give_the_same_bounded_sums(size, chunks, seconds):
    rng = np.random.default_rng(size)
    columns = [
        rng.random(size) * seconds,
        *rng.integers(2, size=(2, size)),
        rng.uniform(0.1, 1, size),
        rng.random(size),
    ]
    whole, chunked = (VisitLog("ab", [{}, {"source": "ads"}]) for _ in range(2))
    whole.add(*columns)
    for rows in np.array_split(rng.permutation(size), chunks):
        chunked.add(*(column[rows] for column in columns))
    assert len(whole.cells.start) <= MAX_PERIODS
    assert whole.cells.count.sum() == size
    for name, sums in vars(whole.cells).items():
        np.testing.assert_allclose(getattr(chunked.cells, name), sums)


@pytest.mark.parametrize(
    ("invalid_columns", "message"),
    [
        ({"time": [np.nan]}, "A time"),
        ({"action": [2]}, "Each action"),
        ({"action": ["a"]}, "Each action"),
        ({"segment": [-1]}, "Each segment"),
        ({"probability": [0]}, "probability must"),
        ({"reward": [-1]}, "A reward"),
        ({"reward": [1, 1]}, "for each visitor"),
    ],
)
def test_an_invalid_chunk_is_rejected_atomically(invalid_columns, message):
    log = VisitLog("ab")
    with pytest.raises(ValueError, match=message):
        log.add(**{"time": [0], "action": [0], "segment": [0], "probability": [0.5], "reward": [1]} | invalid_columns)
    assert not log.cells.count.any()


def test_an_unsupported_replay_raises_value_error():
    with pytest.raises(ValueError, match="nothing to replay"):
        replay_equal_split(VisitLog("ab"))
    log = make_log([0.5, 0.5, 0], size=500)
    with pytest.raises(ValueError, match="Valid actions: a, b"):
        replay_action(log, "c")
    with pytest.raises(ValueError, match="Valid ids"):
        replay_learner(log, "nonsense")
