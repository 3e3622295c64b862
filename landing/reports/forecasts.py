"""How long a test will take, estimated before it is published."""

import math
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from landing.campaigns.models import Campaign
from landing.optimization.variants import list_variants
from landing.reports import selectors
from landing.reports.date_ranges import DateRange
lazy from learner import estimate_required_visitors

LOOKBACK_DAYS = 28
MIN_LEADS = 20  # for a campaign's traffic to be used as the reference
DEFAULT_DAILY_VISITORS, DEFAULT_RATE = 300, 0.05


@dataclass(frozen=True)
class DurationForecast:
    page_count: int
    weeks: int
    daily_visitors: int
    conversion_rate: float
    is_measured: bool  # False if it uses the default traffic and rate


def forecast_duration(campaign: Campaign) -> DurationForecast | None:
    """Cover the draft and live variants, at the recent traffic of `campaign` or else of the site's median campaign."""
    entries = [entry for entry in list_variants(campaign) if entry.variant.status in ("draft", "live")]
    if (page_count := sum(len(entry.pages) for entry in entries)) < 2:
        return None
    # Combinations share what is learned, so each further option costs about as much as one more variant.
    variant_count = sum(
        1 + len({item for page in entry.pages for item in page.options.items()}) - len(entry.elements)
        for entry in entries
    )
    recent = DateRange(timezone.localdate() - timedelta(LOOKBACK_DAYS - 1))
    ids = list(Campaign.objects.filter(is_demo=False).values_list("pk", flat=True))
    totals = selectors.get_totals_by_campaign(ids, recent)
    measured = [pk for pk in totals if totals[pk].visitors >= totals[pk].leads >= MIN_LEADS]
    daily_visitors, rate = float(DEFAULT_DAILY_VISITORS), DEFAULT_RATE
    if measured:
        measured.sort(key=lambda pk: totals[pk].visitors)
        pk = campaign.pk if campaign.pk in measured else measured[len(measured) // 2]
        day_count = selectors.filter_events([pk], recent, "total").values("date").distinct().count()
        daily_visitors, rate = totals[pk].visitors / day_count, min(totals[pk].leads / totals[pk].visitors, 0.99)
    visitors = estimate_required_visitors(variant_count, rate, is_equal_split=campaign.learner == "equal_split")
    return DurationForecast(
        page_count, max(math.ceil(visitors / daily_visitors / 7), 1), round(daily_visitors), rate, bool(measured)
    )
