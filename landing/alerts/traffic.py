"""Keeps each campaign's hourly history, and checks it for traffic or leads that have stopped."""

from datetime import UTC, datetime

import numpy as np
from django.db.models import Count, F, Max, Q, Sum
from django.db.models.functions import Floor

from landing.alerts import patterns
from landing.alerts.models import Alert, HourlyTraffic
from landing.alerts.services import Condition
from landing.campaigns.models import Campaign
from landing.core.formatting import format_count
from landing.rewards.models import ConversionStep
from landing.rewards.periods import DAY, HOUR

HISTORY_SECONDS = 60 * DAY


def update_history(campaign: Campaign, now: float) -> None:
    """Copy the last day from the aggregates. After a longer gap, or the first time, read the visits themselves."""
    history, current_start = HourlyTraffic.objects.filter(campaign=campaign), int(now // HOUR * HOUR)
    is_lead = Q(stage__gte=ConversionStep.SUBMITTED)
    if history.filter(start__gt=now - DAY).exists():
        bins = campaign.visit_aggregates.filter(span=HOUR, start__gt=now - DAY - HOUR).values_list("start")
        rows = list(bins.annotate(visitors=Sum("count"), leads=Sum("count", filter=is_lead, default=0)))
    else:
        visits = campaign.visits.filter(at__gt=now - HISTORY_SECONDS, stage__gte=ConversionStep.ARRIVED)
        hours = visits.annotate(start=Floor(F("at") / HOUR) * HOUR).values_list("start")
        rows = list(hours.annotate(visitors=Count("*"), leads=Count("pk", filter=is_lead)))
    counts = {current_start: (0, 0)} | {int(start): (visitors, leads) for start, visitors, leads in rows}
    HourlyTraffic.objects.bulk_create(
        (HourlyTraffic(campaign=campaign, start=start, visitors=row[0], leads=row[1]) for start, row in counts.items()),
        update_conflicts=True,
        unique_fields=["campaign", "start"],
        update_fields=["visitors", "leads"],
    )
    history.filter(start__lt=now - HISTORY_SECONDS).delete()


def check_campaign(campaign: Campaign, now: float) -> list[Condition]:
    visitors, leads = _load_history(campaign, now)
    conditions = [_check_traffic(campaign, visitors[:-1], now), _check_leads(campaign, visitors, leads, now)]
    return [condition for condition in conditions if condition]


def _get_local_hour(campaign: Campaign, at: float) -> int:
    return int(datetime.fromtimestamp(at // HOUR * HOUR, campaign.zone).replace(tzinfo=UTC).timestamp() // HOUR)


def _load_history(campaign: Campaign, now: float) -> tuple[patterns.Counts, patterns.Counts]:
    """Return the visitors and leads of each local hour, from the first visitor to the current hour."""
    history = HourlyTraffic.objects.filter(campaign=campaign, visitors__gt=0, start__lte=now)
    current_hour = _get_local_hour(campaign, now)
    rows = [
        (max(current_hour - _get_local_hour(campaign, start), 0), *counts)
        for start, *counts in history.values_list("start", "visitors", "leads")
    ]
    ages, *columns = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    visitors, leads = (np.bincount(ages, column, 1)[::-1].astype(np.int64) for column in columns)
    return visitors, leads


def _check_traffic(campaign: Campaign, visitors: patterns.Counts, now: float) -> Condition | None:
    last = Alert.objects.filter(kind=Alert.Kind.TRAFFIC, key=campaign.pk).order_by("pk").last()
    if last and not last.ended_at:
        hour_count = int(now // HOUR - last.first_seen_at.timestamp() // HOUR)
        return None if patterns.has_traffic_resumed(visitors, hour_count) else Condition.from_alert(last)
    # Hours before the last edit are not judged: the campaign may have been archived then.
    since = max(campaign.cache_version / 1e9, last.ended_at.timestamp() if last and last.ended_at else 0)
    if not (shortfall := patterns.find_traffic_shortfall(visitors, int((now - since) // HOUR))):
        return None
    return Condition(
        Alert.Kind.TRAFFIC,
        str(campaign.pk),
        f"Traffic to {campaign.name} has stopped",
        f"{format_count(shortfall.visitors, 'visitor')} came in {shortfall.hours} hours that usually bring about "
        f"{shortfall.expected:,.0f}. Check the ads, and that {campaign.url} opens.",
        f"Traffic to {campaign.name} is back",
        f"/admin/dashboard/{campaign.pk}/",
    )


def _check_leads(campaign: Campaign, visitors: patterns.Counts, leads: patterns.Counts, now: float) -> Condition | None:
    last_lead_at = campaign.leads.aggregate(at=Max("created_at"))["at"]  # A held lead shows that the form works too.
    if last_lead_at is None and campaign.rewards.exists():
        return None  # It earns through the API's rewards, or its leads have all expired.
    alert = Alert.objects.filter(kind=Alert.Kind.LEADS, key=campaign.pk, ended_at=None).first()
    hour_count = len(visitors) - int(np.flatnonzero(leads).max(initial=-1)) - 1
    if last_lead_at:
        hour_count = min(hour_count, int(now // HOUR - last_lead_at.timestamp() // HOUR))
    if alert:
        has_new_lead = last_lead_at and last_lead_at > alert.first_seen_at
        return None if has_new_lead else Condition.from_alert(alert)
    if not (shortfall := patterns.find_lead_shortfall(visitors, leads, hour_count)):
        return None
    return Condition(
        Alert.Kind.LEADS,
        str(campaign.pk),
        f"{campaign.name} gets visitors but no leads",
        f"The last {shortfall.visitors:,} visitors brought no lead, where at least {shortfall.expected:,.0f} were "
        f"expected. Try the form at {campaign.url}",
        f"{campaign.name} gets leads again",
        f"/admin/campaigns/campaign/{campaign.pk}/change/",
    )
