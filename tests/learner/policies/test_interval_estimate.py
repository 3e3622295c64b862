"""The default learner, on noise-free data."""

import json
from dataclasses import astuple

import numpy as np
import pytest

from learner import create_learner
from learner.histograms import DELAY_BINS, get_delay_bin
from learner.inference.delays import estimate_maturity
from learner.inference.sufficient_statistics import MAX_PERIODS, MAX_SEGMENTS
from learner.simulation.scenarios import START, Scenario, World
from learner.stats.time_units import DAY


@pytest.fixture
def learner():
    return create_learner("interval_estimate", ["a", "b"])


def add_days(learner, days, rates, visitors=500, context=None, reward=1):
    """Each day, every action gets its visitors, and exactly its rate."""
    for day in days:
        for (action, rate), count in zip(rates.items(), np.broadcast_to(visitors, len(rates)), strict=True):
            learner.update(action, (np.arange(count) < round(count * rate)) * reward, context, START + day * DAY)


def test_an_uncertain_action_is_tried_though_its_mean_is_lower(learner):
    add_days(learner, [0], {"a": 0.05, "b": 0.04}, visitors=[5000, 100])
    a, b = learner.estimates().values()
    assert b.mean < a.mean < a.upper < b.upper
    assert learner.probabilities() == pytest.approx({"a": 0.5, "b": 0.5})
    assert "b is less certain" in learner.explain()


def test_a_dominated_action_keeps_the_floor_weight(learner):
    add_days(learner, range(5), {"a": 0.2, "b": 0})
    assert learner.probabilities()["b"] == pytest.approx(learner.settings["floor"] / 2, rel=0.01)


def test_shrinkage_decreases_with_the_sample_size(learner):
    add_days(learner, [0], {"a": 0.12, "b": 0.04}, visitors=50)
    assert 0.06 < learner.estimates()["b"].mean < learner.estimates()["a"].mean < 0.1
    add_days(learner, range(1, 20), {"a": 0.12, "b": 0.04})
    assert [estimate.mean for estimate in learner.estimates().values()] == pytest.approx([0.12, 0.04], rel=0.05)


@pytest.mark.parametrize("reward", [0.001, 250_000])
def test_the_unit_of_reward_does_not_matter(learner, reward):
    money = create_learner("interval_estimate", ["a", "b"])
    add_days(learner, [0, 1], {"a": 0.05, "b": 0.052})
    add_days(money, [0, 1], {"a": 0.05, "b": 0.052}, reward=reward)
    assert money.probabilities() == pytest.approx(learner.probabilities())
    assert money.estimates()["a"].upper == pytest.approx(learner.estimates()["a"].upper * reward)


def test_fewer_but_larger_rewards_win(learner):
    for day in range(20):
        add_days(learner, [day], {"a": 0.1}, reward=10)
        add_days(learner, [day], {"b": 0.02}, reward=100)
    assert learner.probabilities()["b"] > 0.95


@pytest.mark.parametrize("factor", [0.1, 0.5, 2, 5])
def test_a_shift_in_the_base_rate_is_no_change_of_leader(learner, factor):
    add_days(learner, range(15), {"a": 0.04, "b": 0.06}, visitors=[900, 300])
    add_days(learner, range(15, 30), {"a": 0.04 * factor, "b": 0.06 * factor}, visitors=[250, 1500])
    assert learner.probabilities()["b"] > 0.95
    assert "changed" not in learner.explain()


def test_every_change_of_leader_is_detected(learner):
    for epoch, leader in enumerate("ababa"):
        add_days(learner, range(30 * epoch, 30 * epoch + 6), {"a": 0.04, "b": 0.04} | {leader: 0.08})
        assert learner.probabilities()[leader] > 0.9
        assert ("changed around" in learner.explain()) == (epoch > 0)
        add_days(learner, range(30 * epoch + 6, 30 * epoch + 30), {"a": 0.04, "b": 0.04} | {leader: 0.08})


def test_a_late_action_is_explored_against_a_dominant_leader(learner):
    add_days(learner, range(30), {"a": 0.2, "b": 0.02}, visitors=[1000, 50])
    learner.add_action("c")
    assert learner.probabilities()["c"] > 0.3
    assert "warming up" in learner.explain()
    add_days(learner, [30], {"a": 0.2, "c": 0.2}, visitors=[1000, 50])
    assert learner.probabilities()["c"] > 0.3


def test_segments_that_differ_are_split_and_an_unseen_one_follows_its_device(learner):
    for source in ("ads", "search", "email"):
        add_days(learner, range(5), {"a": 0.08, "b": 0.04}, context={"device": "mobile", "source": source})
        add_days(learner, range(5), {"a": 0.04, "b": 0.08}, context={"device": "desktop", "source": source})
    for source in ("ads", "never seen"):
        assert learner.probabilities({"device": "mobile", "source": source})["a"] > 0.9
        assert learner.probabilities({"device": "desktop", "source": source})["b"] > 0.9
    assert "respond differently" in learner.explain()


def test_segments_are_pooled_though_one_converts_far_better_and_mostly_saw_the_loser(learner):
    add_days(learner, range(10), {"a": 0.2, "b": 0.3}, visitors=[500, 50], context={"source": "email"})
    add_days(learner, range(10), {"a": 0.02, "b": 0.03}, visitors=[100, 1000], context={"source": "ads"})
    for source in ("email", "ads", "never seen"):
        assert learner.probabilities({"source": source})["b"] > 0.9
    assert "pooled" in learner.explain()


def test_recent_visitors_are_treated_as_censored(build_histograms):
    now = START + 10 * DAY
    rows = [("a", {}, START, START + DAY, 0, 9500), ("a", {}, START, START + DAY, 1, 500)]
    rows += [("b", {}, START, START + DAY, 0, 920), ("b", {}, START, START + DAY, 1, 80)]
    rows += [("b", {}, now - 300, now, 0, 5000)]
    learner = create_learner("interval_estimate", ["a", "b"])
    learner.load(build_histograms(rows, delays=np.eye(DELAY_BINS)[get_delay_bin(6 * 3600)] * 580), now)
    assert learner.estimates()["b"].mean == pytest.approx(0.08, rel=0.1)
    assert learner.probabilities()["b"] > 0.95


def test_maturity_corrects_for_censored_delays():
    rng, starts = np.random.default_rng(0), np.arange(24) * 3600.0
    arrivals, true_delays = rng.uniform(0, DAY, 50_000), rng.choice([1.5, 49_000], 50_000)
    delays = np.bincount(
        [get_delay_bin(delay) for delay in true_delays[arrivals + true_delays < DAY]], minlength=DELAY_BINS
    )
    shares = estimate_maturity(starts, starts + 3600, np.full(24, 1000.0), delays, DAY)
    assert shares[[0, -1]] == pytest.approx([1, 0.5], abs=0.02)


def test_worth_and_its_sd_enter_the_bound(learner):
    add_days(learner, range(20), {"a": 0.1, "b": 0.05})
    learner.set_worth({"a": (100, 0), "b": (300, 0)})
    assert learner.estimates()["b"].mean == pytest.approx(15, rel=0.05)
    assert learner.probabilities()["b"] > 0.95
    learner.set_worth({"a": (100, 0), "b": (180, 0)})
    assert learner.probabilities()["a"] > 0.9
    learner.set_worth({"a": (100, 0), "b": (180, 100)})
    assert learner.probabilities()["b"] == pytest.approx(0.5)
    with pytest.raises(ValueError, match="finite"):
        learner.set_worth({"a": (float("nan"), 1)})


def test_load_update_and_the_order_of_updates_all_agree(build_histograms):
    rng = np.random.default_rng(1)
    cells = [(a, {"source": s}, START + day * DAY) for a in "ab" for s in ("ads", "email") for day in range(8)]
    rows = [
        (a, context, at, at + 300, reward, rng.poisson(mean))
        for a, context, at in cells
        for reward, mean in [(0, 100), (1, 3), (1.25, 3)]
    ]
    loaded, batched, single = (create_learner("interval_estimate", ["a", "b"]) for _ in range(3))
    loaded.load(build_histograms(rows), START + 8 * DAY)
    for action, context, at, _, reward, count in rows:
        batched.update(action, [reward] * count, context, at)
    for action, context, at, _, reward, count in rows[::-1]:
        for _ in range(count):
            single.update(action, reward, context, at)
    expected, *others = (
        [astuple(estimate) for estimate in instance.estimates({"source": "ads"}).values()]
        for instance in (loaded, batched, single)
    )
    assert np.array(others) == pytest.approx(np.array([expected, expected]))


def test_a_change_is_detected_without_timestamps(learner):
    for rates in [(8, 4)] * 100 + [(4, 8)] * 25:
        for action, rate in zip("ab", rates, strict=True):
            learner.update(action, np.arange(100) < rate)
    assert learner.probabilities()["b"] > 0.9


def test_state_size_is_bounded_for_any_duration_and_contexts(learner):
    for number in range(1500):
        context = {"source": f"{number}" * 1000} if number % 2 else {"source": "ads"}
        learner.update("ab"[number % 3 % 2], [0, 1], context, START + number**3)
        if number % 50 == 0:
            learner.add_action(f"passing {number}")
            learner.update(f"passing {number}", [0])
            learner.remove_action(f"passing {number}")
    periods, segments, actions, _ = learner.model.statistics.sums.shape
    assert periods <= MAX_PERIODS and segments <= MAX_SEGMENTS and actions <= 6
    assert (("source", "ads"),) in learner.model.statistics.segments
    assert learner.model.statistics.sums[:, :, :2, 0].sum() == 3000
    assert len(json.dumps(learner.state())) < 1_000_000


@pytest.mark.parametrize(("rate", "visitors"), [(0.003, 200_000), (0.3, 3000)])
def test_loses_far_less_than_an_equal_split_at_any_rate(rate, visitors):
    worlds = [World(Scenario(3, rate, visitors, per_day=visitors // 20), seed) for seed in range(10)]
    default_regret, equal_split_regret = (
        sum(world.compute_regret(create_learner(id, world.actions), visitors // 50) for world in worlds)
        for id in ("interval_estimate", "equal_split")
    )
    assert default_regret < 0.3 * equal_split_regret


def test_actions_of_similar_uncertain_worth_share_the_traffic():
    learner = create_learner("interval_estimate", ["a", "b", "c"])
    add_days(learner, range(3), {"a": 0.08, "b": 0.08, "c": 0.08})
    learner.set_worth({"a": (0.105, 0.04), "b": (0.1, 0.045), "c": (0.1, 0.045)})
    assert min(learner.probabilities().values()) > 0.2
