"""Quick forms of `python -m benchmarks.sales`. Their margins allow for the few runs."""

import numpy as np
import pytest

from benchmarks.sales import calibration, late, three_winners
from learner.simulation.three_winners import draw_visitors, get_true_rates


def test_the_scenario_has_three_different_winners_and_its_visitors_follow_it():
    truth = get_true_rates()
    assert [rates.argmax() for rates in truth.values()] == [0, 1, 2]
    people = draw_visitors(400_000, np.random.default_rng(0))
    assert people.submits.mean(axis=0) == pytest.approx(truth["leads"], rel=0.03)
    assert (people.submits & np.isfinite(people.delay)).mean(axis=0) == pytest.approx(truth["last_touch"], rel=0.08)


def test_each_measure_picks_its_own_winner():
    runs = [three_winners.get_winners(seed) for seed in range(80)]
    for measure, page in {"leads": "A", "last touch": "B", "extra sales": "C"}.items():
        assert np.mean([run[measure] == page for run in runs]) >= 0.92


@pytest.mark.parametrize(("goal", "page"), [(None, "A"), ("sales", "C")])
def test_the_weight_ends_on_the_winner_of_the_goal(goal, page):
    runs = [three_winners.Campaign(np.random.default_rng(seed), 30_000, 30).run_learner(goal) for seed in range(10)]
    assert np.mean([weights[page] for weights in runs]) > 0.65


@pytest.mark.parametrize(
    ("family", "baseline", "limit"),
    [("more leads, worse close", "leads only, Thompson", 0.4), ("equal close rates", "sales so far, Thompson", 0.8)],
)
def test_late_sales_lose_less_than_the_simple_policies(family, baseline, limit):
    regret, baseline_regret = (
        sum(late.compute_sales_regret(family, policy, s)[-1] for s in range(4))
        for policy in (late.SALES_GOAL, baseline)
    )
    assert regret < limit * baseline_regret


def test_identical_pages_are_rarely_called_and_the_intervals_cover():
    runs = [
        calibration.monitor_campaign(seed, "sales", 2, identical=True, equal_split=True, days=40) for seed in range(30)
    ]
    assert np.mean([run["wrong winner"] for run in runs]) <= 0.05
    assert np.mean([run["covered"] for run in runs]) >= 0.93
