"""Small versions of `python -m benchmarks.verdict`. The limits allow for the sampling error of few campaigns."""

import numpy as np

from benchmarks.verdict.campaigns import Campaign, Setup
from benchmarks.verdict.measures import check_intervals, drop_visits, find_first_warning, find_first_winner
from benchmarks.verdict.setups import build_null_scenario
from learner.simulation.scenarios import Scenario
from learner.verdict import conversion_rates, judge


def test_identical_variants_seldom_get_a_winner_though_their_plain_rates_drift_apart():
    campaigns = [Campaign(Setup(build_null_scenario(2, 0.2, 3, 20_000)), seed) for seed in range(20)]
    assert sum(find_first_winner(campaign, campaign.get_hour_ends()) is not None for campaign in campaigns) <= 2

    def have_disjoint_rate_intervals(campaign):
        rates = (conversion_rates(campaign.get_histograms(now)).values() for now in campaign.get_hour_ends())
        return any(one.low > other.high or other.low > one.high for one, other in rates)

    assert sum(map(have_disjoint_rate_intervals, campaigns)) >= 6


def test_a_true_lift_is_called_and_judge_agrees():
    setup = Setup(Scenario(2, 0.05, 40_000, 20_000, spread=0), lift=0.25, learner="equal_split")
    for seed in range(5):
        campaign = Campaign(setup, seed)
        assert find_first_winner(campaign, campaign.get_hour_ends())[0] == 0
        verdict = judge(campaign.get_histograms(campaign.end), campaign.actions, campaign.end)
        assert (verdict.leader, verdict.settled) == ("v1", True)


def test_intervals_cover_the_truth():
    scenario = Scenario(visitors=12_000, per_day=2000, swing=0.5, swing_days=1, late_action=True, delay_hours=6)
    campaigns = [Campaign(Setup(scenario, refreshes=1 / 3), seed) for seed in range(25)]
    checks = [check_intervals(campaign, campaign.end) for campaign in campaigns]
    for name in checks[0]:
        assert np.mean([is_covered for check in checks for is_covered in check[name]]) >= 0.92, name


def test_only_lost_visits_raise_the_imbalance_warning():
    scenario = Scenario(visitors=30_000, per_day=10_000, segments=2, late_action=True)
    warned = 0
    for seed in range(5):
        campaign = Campaign(Setup(scenario, operator=True), seed)
        assert find_first_warning(campaign, campaign.get_hour_ends()) is None
        drop_visits(campaign, campaign.counts[:12].sum(axis=(0, 1, 3)).argmax(), 0.5, seed)
        warned += find_first_warning(campaign, campaign.get_hour_ends()) is not None
    assert warned >= 4
