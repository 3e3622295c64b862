"""Sales steer the weights, and show in the figures."""

import pytest

from harness.campaigns import make_campaign
from landing.optimization import weights
from landing.optimization.services import update_due_weights
from landing.rewards.periods import DAY
from landing.sales import deal_stages, reattribution, summaries
from tests.reports.factories import analyze_campaign, get_actions
from tests.sales.seeding import NOW, create_leads, record_sales


def get_weight_of_b(campaign):
    """Run the background tasks first."""
    reattribution.apply_pending_changes(wait=True)
    deal_stages.apply_stage_updates()
    summaries.refresh_stale_summaries(wait=False)
    update_due_weights(60)
    return weights.get_snapshot(campaign.pk).overall[get_actions(campaign)["b"]]


def set_goal(campaign, goal):
    campaign.goal = goal
    campaign.save()
    return campaign


@pytest.fixture
def leads(campaign):
    """Variant a has twice b's leads."""
    return {"a": create_leads(campaign, "a", 1000, 200), "b": create_leads(campaign, "b", 1000, 100)}


def test_each_goal_has_its_own_winner(campaign, leads):
    record_sales(leads["a"][:15], amount=5000)
    record_sales(leads["b"][:60], amount=100)
    assert [round(get_weight_of_b(set_goal(campaign, goal))) for goal in ("leads", "sales", "revenue")] == [0, 1, 0]
    assert [analyze_campaign(set_goal(campaign, goal)).verdict.leader for goal in ("leads", "sales", "revenue")] == [
        "a",
        "b",
        "a",
    ]


def test_leads_steer_until_sales_come_and_again_when_they_are_refunded(campaign, leads):
    assert get_weight_of_b(set_goal(campaign, "sales")) < 0.1
    verdict = analyze_campaign(campaign).verdict
    assert (verdict.leader, verdict.settled) == (None, False)
    assert verdict.sentence.startswith("No sale has been credited yet")
    record_sales(leads["b"][:40])
    assert get_weight_of_b(campaign) > 0.9
    record_sales(leads["b"][:40], status="refunded")
    assert get_weight_of_b(campaign) < 0.1
    assert analyze_campaign(campaign).sales is None


def test_one_huge_deal_does_not_pick_the_winner(campaign, leads):
    record_sales(leads["a"][:9])
    record_sales(leads["a"][9:10], amount=1_000_000)
    record_sales(leads["b"][:50])
    assert get_weight_of_b(set_goal(campaign, "revenue")) > 0.9


def test_leads_fail_only_once_the_feed_has_passed_them(db, redis):
    campaign = make_campaign(goal="sales")
    record_sales(create_leads(campaign, "a", 1000, 100)[:20])
    record_sales(create_leads(campaign, "b", 1000, 100)[:40])
    create_leads(campaign, "b", 6000, 600, days_ago=30)
    assert get_weight_of_b(campaign) > 0.9
    stale = analyze_campaign(campaign).sales
    assert stale.complete_until == pytest.approx(NOW - 37 * DAY)
    assert stale.variants[1].expected_sales > 150

    record_sales(["someone-else@x.example"], days_ago=1)
    assert get_weight_of_b(campaign) < 0.1
    assert analyze_campaign(campaign).sales.variants[1].expected_sales < 30


def test_another_learner_says_that_it_ignores_sales(campaign, leads):
    campaign.learner = "thompson_sampler"
    record_sales(leads["b"][:60])
    assert get_weight_of_b(set_goal(campaign, "sales")) < 0.5
    assert "leads alone" in analyze_campaign(campaign).weights.explanation


def test_the_weights_are_explained_by_name_unless_two_variants_share_one(campaign, leads):
    assert get_weight_of_b(campaign) < 0.1
    assert analyze_campaign(campaign).weights.explanation.count("Variant a") > 0
    campaign.variants.update(name="Same")
    assert get_weight_of_b(set_goal(campaign, "leads")) < 0.1
    assert analyze_campaign(campaign).weights.explanation.count("Same (a)") > 0
