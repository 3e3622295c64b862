"""The totals across campaigns, and a summary of each campaign, in a fixed number of queries."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from landing.campaigns.models import Campaign, Variant
from landing.reports import breakdowns, dimensions, formatting, selectors
from landing.reports.date_ranges import DateRange
from landing.reports.results import BreakdownRow, Counts, Metrics
from landing.reports.totals import Totals, get_count_fields, sum_totals
from landing.rewards.models import DailyAggregate

SPARKLINE_DAYS = 30
MAX_LISTED_VARIANTS = 8


@dataclass(frozen=True)
class SiteReport:
    totals: Metrics
    previous: Metrics | None
    rows: dict[int, BreakdownRow]  # by campaign id


class VariantSummary(NamedTuple):
    variant: Variant
    colour: int
    counts: Counts


@dataclass(frozen=True)
class CampaignSummary:
    campaign: Campaign
    variants: list[VariantSummary]  # those that are live or have results
    daily_visitors: list[int]  # ending today, in the campaign's time zone

    @property
    def best_rate(self) -> float:
        return max((summary.counts.ctr for summary in self.variants), default=0)

    @property
    def sparkline(self) -> str:
        """Points on a canvas of 100 by 100."""
        x_step, y_step = 100 / (SPARKLINE_DAYS - 1), 100 / (max(self.daily_visitors) or 1)
        return " ".join(
            f"{day * x_step:.1f},{100 - count * y_step:.1f}" for day, count in enumerate(self.daily_visitors)
        )


def build_site_report(
    totalled: Sequence[Campaign], date_range: DateRange, also_listed: Sequence[Campaign] = ()
) -> SiteReport:
    """The campaigns in `also_listed` get a row, but do not count toward the totals."""
    ids, previous_range = {campaign.pk for campaign in (*totalled, *also_listed)}, date_range.previous
    current = selectors.get_totals_by_campaign(ids, date_range)
    previous = selectors.get_totals_by_campaign(ids, previous_range) if previous_range else None

    def build_row(key: str, label: str, totals: Totals, previous_totals: Totals | None) -> BreakdownRow:
        currencies = sum_totals([totals, previous_totals or Totals()]).currencies
        previous_metrics = Metrics(**previous_totals.get_metric_fields(currencies)) if previous_totals else None
        return BreakdownRow(**totals.get_metric_fields(currencies), key=key, label=label, previous=previous_metrics)

    def sum_campaigns(totals: dict[int, Totals]) -> Totals:
        return sum_totals(totals[campaign.pk] for campaign in totalled)

    total_row = build_row("", "Total", sum_campaigns(current), None if previous is None else sum_campaigns(previous))
    rows = {
        campaign.pk: build_row(
            campaign.slug, campaign.name, current[campaign.pk], None if previous is None else previous[campaign.pk]
        )
        for campaign in (*totalled, *also_listed)
    }
    return SiteReport(total_row, total_row.previous, rows)


def build_summaries(campaigns: Sequence[Campaign], date_range: DateRange, now: float) -> list[CampaignSummary]:
    ids = [campaign.pk for campaign in campaigns]
    by_variant = breakdowns.group_by_variant(selectors.get_totals_by_key(ids, date_range, dimensions.ACTION))
    recent_range = DateRange(timezone.localdate() - timedelta(SPARKLINE_DAYS + 1))
    recent = selectors.filter_events(ids, recent_range, DailyAggregate.TOTAL).filter(event=DailyAggregate.VISIT)
    daily_visitors = Counter({(pk, day): count for pk, day, count in recent.values_list("campaign", "date", "count")})

    variants: defaultdict[int, list[VariantSummary]] = defaultdict(list)
    for variant in Variant.objects.filter(campaign__in=campaigns):
        totals, colour = by_variant[variant.pk], formatting.get_colour_index(len(variants[variant.campaign_id]))
        counts = Counts(**get_count_fields(totals.visitors, totals.leads, totals.downloads))
        variants[variant.campaign_id].append(VariantSummary(variant, colour, counts))

    def build_summary(campaign: Campaign) -> CampaignSummary:
        today = datetime.fromtimestamp(now, campaign.zone).date()
        listed = [row for row in variants[campaign.pk] if row.counts.visitors or row.variant.status == "live"]
        busiest = sorted(listed, key=lambda row: -row.counts.visitors)[:MAX_LISTED_VARIANTS]
        days = [today - timedelta(offset) for offset in reversed(range(SPARKLINE_DAYS))]
        return CampaignSummary(
            campaign,
            sorted(busiest, key=lambda row: row.variant.pk),
            [daily_visitors[campaign.pk, day] for day in days],
        )

    return [build_summary(campaign) for campaign in campaigns]
