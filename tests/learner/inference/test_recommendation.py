"""`get_recommendation`, on noise-free data and on arbitrary data."""

import json
import math
import pickle
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.regret.recommendation import STEADY, run_until_ready
from learner import LEARNERS, create_learner, estimate_required_visitors
from learner.simulation.scenarios import START, World
from learner.stats.time_units import DAY
from learner.verdict import judge


def add_day(learner, results, day=0, context=None):
    for action, (conversions, visitors) in results.items():
        learner.update(action, np.arange(visitors) < conversions, context, START + day * DAY)
    return learner


def train_learner(id="interval_estimate", **results):
    return add_day(create_learner(id, results), results)


def test_before_the_first_reward_there_is_no_leader():
    recommendation = train_learner(a=(0, 10), b=(0, 10)).get_recommendation()
    assert (recommendation.action, recommendation.status, recommendation.is_ready) == (None, "collecting", False)
    assert recommendation.more_visitors > estimate_required_visitors(2, 0.05)


def test_an_action_without_visitors_does_not_win_a_tie():
    recommendation = train_learner(a=(0, 0), b=(1, 4)).get_recommendation()
    assert (recommendation.action, recommendation.is_ready) == ("b", False)


def test_a_single_action_needs_no_answer():
    recommendation = train_learner(a=(5, 100)).get_recommendation()
    assert (recommendation.action, recommendation.status, recommendation.expected_loss) == ("a", "single", 0)
    assert recommendation.rates["a"].value == pytest.approx(0.05)


@pytest.mark.parametrize("id", LEARNERS)
def test_every_learner_gives_the_same_answer_to_the_same_data(id):
    recommendation = train_learner(id, a=(50, 1000), b=(75, 1000)).get_recommendation()
    assert recommendation == train_learner(a=(50, 1000), b=(75, 1000)).get_recommendation()
    assert (recommendation.action, recommendation.runner_up, recommendation.status) == ("b", "a", "ready")
    assert (recommendation.more_visitors, recommendation.settled) == (0, False)


def test_the_expected_loss_matches_the_closed_form():
    """With equal results the leader is a coin toss, and loses E[max(x, 0)] = sd / √(2π) for the log ratio x."""
    recommendation = train_learner(a=(500, 10_000), b=(500, 10_000)).get_recommendation()
    assert recommendation.expected_loss == pytest.approx(math.sqrt(2 * 0.95 / 500 / (2 * math.pi)), rel=0.1)
    assert recommendation.chance_best == pytest.approx({"a": 0.5, "b": 0.5})
    assert recommendation.status == "collecting"


@pytest.mark.parametrize(
    ("a", "b", "status", "settled"),
    [
        ((2, 100), (20, 100), "collecting", False),  # under 30 conversions
        ((50, 1000), (55, 1000), "collecting", False),
        ((20_000, 400_000), (20_050, 400_000), "equivalent", False),
        ((400, 10_000), (600, 10_000), "ready", True),
    ],
)
def test_status(a, b, status, settled):
    recommendation = train_learner(a=a, b=b).get_recommendation()
    assert (recommendation.action, recommendation.status, recommendation.settled) == ("b", status, settled)


def test_a_new_action_reopens_the_question():
    learner = train_learner(a=(400, 10_000), b=(900, 10_000))
    learner.add_action("c")
    recommendation = learner.get_recommendation()
    assert (recommendation.action, recommendation.is_ready, recommendation.settled) == ("b", False, False)


def test_a_late_challenger_is_compared_on_the_same_visitors():
    learner = create_learner("interval_estimate", ["incumbent"])
    for day in range(10):
        add_day(learner, {"incumbent": (300, 1000)}, day)
    learner.add_action("challenger")
    for day in range(10, 14):
        add_day(learner, {"incumbent": (60, 1000), "challenger": (100, 1000)}, day)
    recommendation = learner.get_recommendation()
    assert recommendation.action == "challenger"
    assert [rate.value for rate in recommendation.rates.values()] == pytest.approx([0.06, 0.1], rel=0.1)


def test_worth_decides_the_leader_and_its_sd_the_readiness():
    learner = train_learner("equal_split", a=(1000, 10_000), b=(500, 10_000))
    learner.set_worth({"a": (0.1, 0.05), "b": (0.3, 0.15)})
    uncertain = learner.get_recommendation()
    assert (uncertain.action, uncertain.is_ready) == ("b", False)
    assert uncertain.rates["b"].value == pytest.approx(0.015, rel=0.05)
    learner.set_worth({"a": (0.1, 0.005), "b": (0.3, 0.015)})
    assert learner.get_recommendation().settled


def test_segments_with_another_winner_are_listed():
    learner = create_learner("interval_estimate", ["a", "b"])
    add_day(learner, {"a": (600, 6000), "b": (300, 6000)}, context={"device": "mobile"})
    assert learner.get_recommendation().segment_winners == ()
    add_day(learner, {"a": (100, 2000), "b": (200, 2000)}, context={"device": "desktop"})
    recommendation = learner.get_recommendation()
    assert (recommendation.action, recommendation.segment_winners) == ("a", (({"device": "desktop"}, "b"),))


def test_after_a_change_the_new_leader_is_recommended():
    learner = create_learner("interval_estimate", ["a", "b"])
    for day in range(12):
        add_day(learner, dict(zip("ab" if day < 8 else "ba", [(350, 5000), (250, 5000)], strict=True)), day)
    recommendation = learner.get_recommendation()
    assert (recommendation.action, recommendation.settled) == ("b", True)
    assert recommendation.since == pytest.approx(START + 8 * DAY, abs=DAY)


def test_a_format_1_state_of_another_learner_gets_a_recommendation():
    state = train_learner("thompson_sampler", a=(50, 1000), b=(90, 1000)).state()
    learner = create_learner("thompson_sampler", ["a"])
    learner.restore({key: state[key] for key in ("learner", "rounds", "random", "records", "notes")})
    assert learner.get_recommendation().action == "b"


def test_required_visitors_grow_with_the_actions_and_fall_with_the_rate():
    counts = [estimate_required_visitors(count, 0.05) for count in (1, 2, 4, 8, 100, 200)]
    assert counts == sorted(set(counts))
    assert estimate_required_visitors(4, 0.01) == pytest.approx(5 * counts[2], rel=0.1)
    assert estimate_required_visitors(8, 0.05, is_equal_split=True) > counts[3]
    for arguments in [(0, 0.05), (2, 0), (2, math.nan), (2.5, 0.05)]:
        with pytest.raises(ValueError, match="must be"):
            estimate_required_visitors(*arguments)


def test_simulated_campaigns_are_ready_when_forecast_and_lose_little():
    visitors, losses, *_ = np.array(
        [run_until_ready(World(replace(STEADY, actions=2, visitors=10_000), seed)) for seed in range(40)]
    ).T
    assert np.median(visitors) == pytest.approx(estimate_required_visitors(2, 0.05), rel=0.4)
    assert losses.mean() < 0.02


ROWS = st.tuples(
    st.sampled_from("abcd"),
    st.sampled_from([{"source": "ads"}, {"source": "email"}]),
    st.integers(0, 3),
    st.sampled_from([0, 1, 30, 1000, 10**7]),
    st.sampled_from([0, 0.001, 0.05, 0.06, 0.5, 1]),
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(derandomize=True, deadline=None, max_examples=120, database=None)
@given(rows=st.lists(ROWS, max_size=10), has_elements=st.booleans(), has_worth=st.booleans())
def test_weights_chances_rates_and_verdict_agree_on_any_data(build_histograms, rows, has_elements, has_worth):
    histograms = build_histograms(
        [
            (action, context, START + day * DAY, START + (day + 1) * DAY, reward, round(visitors * share))
            for action, context, day, visitors, rate in rows
            for reward, share in [(0, 1 - rate), (1, rate)]
        ]
    )
    elements = {"a": {"x": "1", "y": "1"}, "b": {"x": "2", "y": "1"}, "d": {"x": "2", "y": "2"}} if has_elements else {}
    learner = create_learner("interval_estimate", list("abc"), elements=elements)
    learner.load(histograms, START + 4 * DAY)
    learner.set_worth({"a": (2, 0.5), "b": (1, 0.1)} if has_worth else {})
    result, weights = learner.get_recommendation(), learner.probabilities()

    json.dumps(asdict(result), allow_nan=False)
    assert pickle.loads(pickle.dumps(result)) == result
    assert sum(result.chance_best.values()) == pytest.approx(1)
    assert result.is_ready == (result.status != "collecting") == (result.more_visitors == 0)
    assert not result.settled or result.status == "ready"
    if result.action:
        leader, runner_up = result.rates[result.action].value, result.rates[result.runner_up].value
        assert weights[result.action] == pytest.approx(max(weights.values()))
        assert leader == pytest.approx(max(rate.value for rate in result.rates.values()))
        assert result.lift.value == pytest.approx(leader / runner_up - 1, abs=1e-6, rel=1e-6)
        assert all(0 <= rate.low <= rate.value <= rate.high for rate in result.rates.values())
    if not has_elements and not has_worth:
        verdict = judge(histograms, list("abc"), START + 4 * DAY)
        assert verdict.leader in (None, result.action)
        assert verdict.chance_best == result.chance_best
