"""avenir's interval estimate, as published."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import hypergeom

from learner import create_learner
from learner.policies.interval_estimate_classic import count_ctr_groups
from learner.simulation.scenarios import START

PAGES = {"page1": (30, 12), "page2": (60, 30), "page3": (80, 10)}


def test_the_articles_example_explores_and_then_converges_to_page3():
    early, late = Counter(), Counter()
    for seed in range(5):
        learner, rng, served = create_learner("interval_estimate_classic", PAGES, seed), np.random.default_rng(seed), []
        for _ in range(900):
            served.append(learner.choose())
            learner.update(served[-1], [max(0, round(rng.normal(*PAGES[served[-1]])))])
        early.update(served[150:600])
        late.update(served[-200:])
    assert early["page1"] == 0
    assert min(early["page2"], early["page3"]) > 0.2 * early.total()
    assert late["page3"] == late.total()


def test_the_bound_grows_outward_from_the_mean_and_narrows_with_the_rounds():
    learner = create_learner("interval_estimate_classic", ["a"], bin_width=10, min_reward_distr_sample=10)
    learner.update("a", [5, 45, 55, 55, 55, 55, 55, 55, 65, 105])
    assert learner.estimates()["a"].upper == 105  # 95% needs all ten rewards.
    learner.choose_many(150)
    assert (learner.confidence, learner.estimates()["a"].upper) == (80, 65)
    learner.choose_many(10_000)
    assert (learner.confidence, learner.estimates()["a"].upper) == (50, 55)


def test_histograms_are_split_into_groups_of_fifty(build_histograms):
    rows = [("a", {}, START, START + 300, 0, 900), ("a", {}, START, START + 300, 1.25, 100)]
    assert count_ctr_groups(build_histograms(rows), "a") == pytest.approx(20 * hypergeom.pmf(range(51), 1000, 100, 50))


def test_periods_too_small_for_a_group_are_joined(build_histograms):
    rows = [("a", {}, START + 300 * i, START + 300 * (i + 1), i % 5 == 0, 10) for i in range(10)]
    assert count_ctr_groups(build_histograms(rows), "a") == pytest.approx(2 * np.eye(51)[10])
