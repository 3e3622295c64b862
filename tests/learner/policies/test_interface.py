"""Properties of every learner."""

import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learner import LEARNERS, create_learner
from learner.simulation.scenarios import START

every_learner = pytest.mark.parametrize("id", LEARNERS)
ACTIONS = ["a", "b", "c"]


def train_learner(id, rounds=20):
    learner, rng = create_learner(id, ACTIONS), np.random.default_rng(0)
    for _ in range(rounds):
        chosen = learner.choose_many(100)
        for action, rate in zip(ACTIONS, (0.1, 0.3, 0.9), strict=True):
            learner.update(action, rng.random(chosen.count(action)) < rate, {"source": "ads"})
    return learner


def test_importing_learners_does_not_import_scipy():
    code = "import sys, learner, learner.histograms; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("id", "arguments", "message"),
    [
        ("intervalEstimator", {}, "Valid ids: interval_estimate, interval_estimate_classic"),
        ("interval_estimate", {"flor": 0.1}, "Valid parameters: floor, warm_up"),
        ("interval_estimate", {"floor": 2}, "floor must be a number from 0.0001 to 1"),
        ("interval_estimate", {"floor": float("nan")}, "floor must be a number"),
        ("interval_estimate", {"seed": "x"}, "seed"),
        ("soft_max", {"temp_reduction_algorithm": "fast"}, "one of linear"),
        ("equal_split", {"actions": []}, "at least one action"),
        ("equal_split", {"actions": "ab"}, "list of names"),
        ("equal_split", {"actions": ["a", "a"]}, "already"),
    ],
)
def test_factory_errors_list_the_valid_values(id, arguments, message):
    with pytest.raises(ValueError, match=message):
        create_learner(id, **{"actions": ACTIONS} | arguments)


@every_learner
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("d", [1]), "Valid actions: a, b, c"),
        (("a", [1, float("nan")]), "not nan"),
        (("a", [float("inf")]), "not inf"),
        (("a", [-1]), "not -1"),
        (("a", ["much"]), "must be numbers"),
        (("a", [1], "ads"), "mapping"),
        (("a", [1], None, START * 1000), "seconds"),
    ],
)
def test_invalid_input_is_rejected_without_side_effects(id, arguments, message):
    learner = create_learner(id, ACTIONS)
    before = learner.state()
    with pytest.raises(ValueError, match=message):
        learner.update(*arguments)
    assert learner.state() == before


@pytest.mark.parametrize("id", sorted(set(LEARNERS) - {"equal_split", "interval_estimate_classic"}))
def test_finds_a_clear_winner(id):
    learner = train_learner(id)
    assert learner.choose_many(200).count("c") > 140
    assert "c" in learner.explain().replace(".", " ").split()


@pytest.mark.parametrize("id", sorted(set(LEARNERS) - {"equal_split"}))
@pytest.mark.parametrize("visitors", [2000, 33_000_000])
def test_load_finds_the_winner_in_a_single_period(id, visitors, build_histograms):
    rates = {"a": 0.04, "paused": 0.5, "b": 0.08, "c": 0.12}
    rows = [
        (action, {}, START, START + 300, reward, round(visitors * share))
        for action, rate in rates.items()
        for reward, share in [(0, 1 - rate), (1, rate)]
    ]
    learner = create_learner(id, ACTIONS)
    learner.load(build_histograms(rows), START + 200)
    weights = learner.probabilities({"device": "mobile"})
    assert list(weights) == ACTIONS
    assert weights["c"] > 0.6
    assert learner.estimates()["b"].mean == pytest.approx(0.08, rel=0.1)


@every_learner
def test_an_empty_table_gives_equal_weights(id, build_histograms):
    learner = train_learner(id, rounds=2)
    learner.load(build_histograms([]), START)
    assert learner.probabilities() == pytest.approx(dict.fromkeys(ACTIONS, 1 / 3))
    assert learner.explain().endswith(".")


@every_learner
def test_a_restored_learner_makes_the_same_decisions(id):
    learner, restored = train_learner(id, rounds=5), create_learner(id, ["other"], seed=9)
    restored.restore(json.loads(json.dumps(learner.state(), allow_nan=False)))
    for instance in (learner, restored):
        instance.update("b", [1, 0, 1], {"source": "ads"})
    assert restored.probabilities() == pytest.approx(learner.probabilities())
    assert restored.choose_many(50) == learner.choose_many(50)


def test_an_invalid_state_is_rejected_without_side_effects():
    learner = train_learner("interval_estimate", rounds=2)
    before = learner.state()
    for state in (train_learner("soft_max", rounds=1).state(), before | {"rounds": 0, "tally": {}}):
        with pytest.raises(ValueError, match="not a state of IntervalEstimate"):
            learner.restore(state)
        assert learner.state() == before


@every_learner
def test_choices_follow_the_probabilities(id):
    learner = train_learner(id, rounds=1)
    learner.choose()
    weights = learner.probabilities()
    if id in ("random_greedy", "soft_max", "upper_confidence_bound_two"):  # Their weights move with the rounds.
        assert weights[learner.choose()] > 0
    else:
        chosen = learner.choose_many(20_000)
        assert {action: chosen.count(action) / 20_000 for action in ACTIONS} == pytest.approx(weights, abs=0.015)


@every_learner
def test_a_late_conversion_raises_the_mean(id):
    learner = create_learner(id, ACTIONS)
    for action in ACTIONS:
        learner.update(action, [0] * 95 + [1] * 5, at=START)
    for _ in range(20):
        learner.convert("b", 1, at=START, delay=3600)
    estimates = learner.estimates()
    assert estimates["b"].mean > 1.5 * estimates["a"].mean


steps = st.tuples(
    st.sampled_from(["update", "update", "update", "convert", "toggle", "choose"]),
    st.sampled_from("abcd"),
    st.lists(st.sampled_from([0, 0, 0, 1, 1.25, 1e-9, 1e12]), min_size=1, max_size=4).map(lambda values: values * 12),
    st.sampled_from([None, {"source": "ads"}, {"source": "email", "device": "mobile"}]),
    st.none() | st.integers(START, START + 10**8),
)


@every_learner
@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.lists(steps, max_size=20))
def test_weights_are_probabilities_after_any_call_sequence(id, history):
    learner = create_learner(id, ACTIONS)
    for kind, action, rewards, context, at in history:
        if action not in learner.actions:
            learner.add_action(action)
        elif kind == "toggle" and len(learner.actions) > 1:
            learner.remove_action(action)
        elif kind == "choose":
            assert set(learner.choose_many(5, context)) <= set(learner.actions)
        else:
            learner.update(action, [0, *rewards], context, at)
            if kind == "convert":
                learner.convert(action, 1, context, at, delay=4000)
        weights = learner.probabilities(context)
        assert list(weights) == learner.actions
        assert sum(weights.values()) == pytest.approx(1)
        assert min(weights.values()) >= 0
    json.dumps(learner.state(), allow_nan=False)
    assert learner.explain()
