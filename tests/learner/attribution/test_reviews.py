import numpy as np
import pytest

from learner.sales import DAY, Cohorts, Reviews, estimate_qualified_worth


def simulate_worth(daily_leads, reviewed_shares=(1, 1), delay_days=(0, 0), shares=(0.4, 0.4)):
    """`daily_leads` has a row for each of two actions. `delay_days` are the mean delays to qualify and disqualify."""
    rng, leads = np.random.default_rng(0), np.array(daily_leads)
    action, day = np.indices(leads.shape).reshape(2, -1)
    cohorts = Cohorts(action, day * DAY, (day + 1.0) * DAY, leads.ravel() * 20.0, leads.ravel() * 1.0, day * 0.0)
    action, day = np.repeat([action, day], leads.ravel(), axis=1)
    at, is_qualified = (day + rng.random(len(day))) * DAY, rng.random(len(day)) < np.array(shares)[action]
    delay = rng.exponential(np.where(is_qualified, *delay_days) * DAY)
    is_seen = (rng.random(len(day)) < np.array(reviewed_shares)[action]) & (at + delay <= leads.shape[1] * DAY)
    reviews = Reviews(action[is_seen], at[is_seen], delay[is_seen], is_qualified[is_seen])
    return [mean for mean, _ in estimate_qualified_worth("ab", cohorts, reviews).values()]


def test_worth_is_the_qualified_share():
    assert simulate_worth([[100] * 30] * 2, shares=(0.2, 0.6)) == pytest.approx([0.2, 0.6], abs=0.03)


@pytest.mark.parametrize("reviewed_share", [0, 0.2])
def test_unreviewed_leads_are_not_failures(reviewed_share):
    assert simulate_worth([[100] * 30] * 2, (1, reviewed_share)) == pytest.approx([0.4, 0.4], abs=0.06)


@pytest.mark.parametrize("delay_days", [(10, 0), (1, 10)])
def test_young_action_is_not_biased_by_unequal_delays(delay_days):
    """With qualifications 10 days late, only about 0.13 of the young action's reviewed leads are qualified."""
    old, young = simulate_worth([[200] * 60, [0] * 55 + [600] * 5], delay_days=delay_days)
    assert (old, young) == pytest.approx((0.4, 0.4), abs=0.06)


def test_one_kind_of_outcome_is_no_evidence():
    assert simulate_worth([[10] * 5] * 2, shares=(1, 1)) == simulate_worth([[10] * 5] * 2, (0, 0)) == [1, 1]
