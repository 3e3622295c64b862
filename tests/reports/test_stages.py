import json
import time
from datetime import UTC, date, datetime
from decimal import Decimal

from harness.campaigns import make_campaign
from landing.leads import privacy
from landing.leads.models import Lead, Review
from landing.leads.stages.services import StageUpdate, set_stages
from landing.sales import deal_stages, reattribution
from landing.sales.models import Spend
from landing.sales.services import build_deal, record_deals
from tests.reports.factories import add_counts, analyze_campaign, get_actions, run_stats
from tests.support.visitors import Visitor, process_pending_events


def test_report_has_qualified_leads_their_cost_and_the_pipeline(campaign, editor):
    stages = ["qualified", "qualified", "lost", "disqualified", "new"]
    for index, stage in enumerate(stages):
        Visitor(campaign, REMOTE_ADDR=f"203.0.113.{index}").open("?utm_campaign=Spring").submit(f"p{index}@example.com")
        set_stages([StageUpdate(Lead.objects.latest("pk").pk, stage)], "admin")
    process_pending_events()
    record_deals("crm", [build_deal("1", None, Decimal(900), "EUR", emails=["p0@example.com"], status="open")])
    reattribution.apply_pending_changes(wait=True)
    deal_stages.apply_stage_updates()
    today = datetime.now(UTC).date()
    Spend.objects.create(campaign=campaign, date=today, utm_campaign="spring", units=600_000, currency="EUR")
    privacy.erase_person("p1@example.com")

    for dimension in ("utm_campaign", "day"):
        (row,) = json.loads(run_stats(campaign.slug, "--json", "--by", dimension))["breakdown"]
        assert (row["leads"], row["qualified"], row["open_leads"]) == (5, 3, 2)
        assert (row["pipeline_by_currency"], row["cost_per_qualified_lead"]) == ({"EUR": "900.00"}, "20.00")
    for dimension in ("source", "device", "variant"):
        rows = json.loads(run_stats(campaign.slug, "--json", "--by", dimension))["breakdown"]
        assert sum(row["qualified"] for row in rows) == 3
    assert json.loads(run_stats(campaign.slug, "--json", "--to", "2020-01-01"))["totals"]["qualified"] == 0
    page = editor.get(f"/admin/dashboard/{campaign.pk}/").text
    assert "Cost per qualified lead" in page and "EUR (2 leads)" in page


def test_goal_prefers_the_variant_with_more_qualified_leads(db, redis):
    campaign = make_campaign(goal="qualified")
    add_counts(campaign, "a", 5000, 400)
    add_counts(campaign, "b", 5000, 250)

    def add_reviews(key, stage, count):
        at, fields = time.time() - 7000, {"campaign": campaign, "is_counted": True, "date": date(2027, 1, 1)}
        action = get_actions(campaign)[key]
        Review.objects.bulk_create(
            Review(action=action, stage=stage, lead_at=at, at=at, **fields) for _ in range(count)
        )

    add_reviews("a", "qualified", 60)
    add_reviews("b", "won", 60)
    recommendation = analyze_campaign(campaign).recommendation
    assert (recommendation.variant, recommendation.is_ready) == ("a", False)
    assert "not both qualified and disqualified" in recommendation.sentence

    # Most of b's leads are unreviewed. As failures, they would leave it level with a.
    add_reviews("a", "disqualified", 340)
    add_reviews("b", "disqualified", 40)
    recommendation = analyze_campaign(campaign).recommendation
    assert (recommendation.variant, recommendation.is_ready) == ("b", True)
    assert "more qualified leads" in recommendation.sentence
