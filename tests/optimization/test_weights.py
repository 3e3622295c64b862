import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.campaigns import make_campaign
from landing.optimization import weights
from landing.rewards import visits
from landing.rewards.services import count_reward_batch, grant_reward
from learner import LEARNERS
from tests.support.visitors import process_pending_events


def store_results(campaign, leads, downloads=None, visitors=2000):
    """So many of each variant's visitors submit, and so many of those download."""
    now = time.time()
    for variant in campaign.variants.all():
        revision, names = variant.revision, [f"{variant.key}{number}" for number in range(visitors)]
        visits.store_visits(
            visits.VisitEvent(campaign.pk, revision.pk, revision.action, name, "desktop/direct", 0.5, now - 9000)
            for name in names
        )
        for kind, counts in [("submit", leads), ("download", downloads or {})]:
            for name in names[: counts.get(variant.key, 0)]:
                grant_reward(revision, name, kind, now - 8990)
    while count_reward_batch():
        pass
    process_pending_events()


def get_weight(campaign, key):
    return weights.get_snapshot(campaign.pk).overall[campaign.variants.get(key=key).revision.action]


@pytest.mark.parametrize("learner", ["interval_estimate", "interval_estimate_classic"])
def test_traffic_goes_to_the_variant_that_earns_more(db, redis, learner):
    campaign = make_campaign(learner=learner)
    store_results(campaign, {"a": 10, "b": 120})
    assert get_weight(campaign, "b") > 0.9


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_can_run_a_campaign(db, redis, learner):
    campaign = make_campaign(learner=learner)
    store_results(campaign, {"a": 1, "b": 5}, visitors=60)
    assert get_weight(campaign, "a") + get_weight(campaign, "b") == pytest.approx(1)


def test_the_campaign_says_what_a_download_is_worth(db, redis):
    campaign = make_campaign(download_reward=0)
    store_results(campaign, {"a": 110, "b": 50}, {"b": 50})
    assert get_weight(campaign, "a") > 0.9
    campaign.download_reward = 10
    campaign.save()
    process_pending_events()
    assert get_weight(campaign, "b") > 0.9


@given(
    st.lists(st.sampled_from("abcde"), min_size=1, unique=True),
    st.dictionaries(st.sampled_from("abcde"), st.floats(0, 1)),
)
def test_served_weights_sum_to_one_and_a_newcomer_gets_some(live, published):
    shares = dict(zip(live, weights.normalize_weights(live, published), strict=True))
    assert sum(shares.values()) == pytest.approx(1)
    assert all(shares[action] > 0 for action in live if action not in published)
