"""The conditions that the chores worker checks. The workers themselves are checked in `watchdog`."""

from collections.abc import Iterator
from datetime import datetime

from django.db.models import QuerySet

from landing.alerts import deliveries
from landing.alerts.models import Alert
from landing.alerts.services import Condition, update_alerts
from landing.campaigns.models import Campaign
from landing.core.formatting import format_count
from landing.leads.models import Lead
lazy from landing.alerts import traffic
lazy from landing.reports.analysis_cache import load_analysis
lazy from landing.reports.campaign_report import build_campaign_report

Kind = Alert.Kind


def check_deliveries_and_held_leads(now: datetime) -> None:
    update_alerts([Kind.DESTINATION, Kind.HELD], [*_check_destinations(now), *_check_held_leads()], now)


def check_traffic(now: datetime) -> None:
    if Alert.objects.filter(kind=Kind.WORKERS, ended_at=None).exists():
        return  # The visits may not be counted.
    conditions, campaigns = [], list(_get_live_campaigns())
    for campaign in campaigns:
        traffic.update_history(campaign, now.timestamp())
        conditions += traffic.check_campaign(campaign, now.timestamp())
    update_alerts([Kind.TRAFFIC, Kind.LEADS], conditions, now, {str(campaign.pk) for campaign in campaigns})


def check_recommendations(now: datetime) -> None:
    campaigns = [campaign for campaign in _get_live_campaigns() if campaign.variants.filter(status="live").count() > 1]
    conditions = []
    for campaign in campaigns:
        comparison = load_analysis(campaign).comparison
        if not comparison or comparison.status == "collecting":
            continue
        if (recommendation := build_campaign_report(campaign).recommendation).is_ready:
            title, url = f"{campaign.name} has a recommendation", f"/admin/dashboard/{campaign.pk}/"
            end_title = f"{campaign.name} needs more visitors after all"
            conditions.append(
                Condition(Kind.RECOMMENDATION, str(campaign.pk), title, recommendation.sentence, end_title, url)
            )
    update_alerts([Kind.RECOMMENDATION], conditions, now, {str(campaign.pk) for campaign in campaigns})


def _get_live_campaigns() -> QuerySet[Campaign]:
    return Campaign.objects.filter(status=Campaign.Status.LIVE, is_demo=False, is_deleting=False)


def _check_destinations(now: datetime) -> Iterator[Condition]:
    for health in deliveries.list_unhealthy_destinations(now):
        if health.is_failing:
            count = f"Not sent so far: {format_count(health.unsent_count, 'message')}. " * bool(health.unsent_count)
            title, end_title = f"{health.name} is failing", f"{health.name} is no longer failing"
            detail = f"{count}No lead is lost. The link shows the error."
            yield Condition(Kind.DESTINATION, health.key, title, detail, end_title, health.url, health.since)


def _check_held_leads() -> Iterator[Condition]:
    if count := Lead.objects.filter(status=Lead.Status.HELD, is_simulated=False).count():
        yield Condition(
            Kind.HELD,
            "",
            f"{format_count(count, 'lead')} held for review",
            "They looked like spam, so sales has not got them. Release the ones that are real people.",
            "No leads are held any more",
            "/admin/leads/lead/?status__exact=held",
        )
