"""Each textbook learner, against a closed-form value."""

from math import exp, log, sqrt

import pytest

from learner import create_learner


def train_learner(id, a, b, **parameters):
    learner = create_learner(id, ["a", "b"], **parameters)
    learner.update("a", a)
    learner.update("b", b)
    return learner


def test_thompson_gives_the_chance_of_being_best():
    rewards = [1] * 60 + [0] * 940, [1] * 50 + [0] * 950
    assert train_learner("thompson_sampler", *rewards).probabilities()["a"] == pytest.approx(0.835, abs=0.005)
    assert train_learner("optimistic_thompson_sampler", *rewards).probabilities()["a"] > 0.9


def test_epsilon_falls_to_its_minimum():
    learner = train_learner(
        "random_greedy", [1], [0], random_selection_prob=0.4, prob_reduction_constant=100, min_prob=0.1
    )
    assert learner.probabilities()["b"] == pytest.approx(0.2)
    learner.choose_many(199)
    assert learner.probabilities()["b"] == pytest.approx(0.1)
    learner.choose_many(1000)
    assert learner.probabilities()["b"] == pytest.approx(0.05)


def test_ucb1():
    learner = train_learner("upper_confidence_bound_one", [1, 0, 0, 0], [0] * 6)
    assert learner.estimates()["a"].upper == pytest.approx(0.25 + sqrt(2 * log(10) / 4))


def test_ucb2_keeps_an_action_for_its_epoch():
    learner = train_learner("upper_confidence_bound_two", [1] * 8, [0] * 8, alpha=1)
    assert learner.estimates()["a"].upper == pytest.approx(1 + sqrt(2 * (1 + log(16 / 8)) / 16))
    assert learner.choose() == "a"
    learner.update("a", [0] * 1000)
    assert learner.choose_many(8) == ["a"] * 7 + ["b"]


def test_softmax():
    learner = train_learner("soft_max", [3], [1], temp_constant=2, temp_reduction_algorithm="none")
    assert learner.probabilities()["a"] == pytest.approx(exp(1) / (1 + exp(1)))


def test_pursuit():
    learner = train_learner("action_pursuit", [1], [0, 0], pursuit_learning_rate=0.1)
    assert learner.probabilities()["b"] == pytest.approx(0.5 * 0.9**2)


def test_reward_comparison():
    rates = {"preference_change_rate": 1, "reference_reward_change_rate": 0.5, "initial_reference_reward": 0}
    learner = train_learner("reward_comparison", [1, 1], [0], **rates)  # a gains 1 and 0.5; b loses 0.75
    assert learner.probabilities()["a"] == pytest.approx(1 / (1 + exp(-2.25)))


def test_exp3():
    learner = train_learner("exponential_weight", [1], [0], distr_constant=0.2)
    weight = exp(0.2 * (1 / 0.5) / 2)
    assert learner.probabilities()["a"] == pytest.approx(0.8 * weight / (weight + 1) + 0.1)
