"""The report queries. Each event counts on the local date on which it happened, and a stage on its lead's date."""

from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.db.models import Count, F, QuerySet, Sum

from landing.leads.models import QUALIFIED_STAGES, Review, Stage
from landing.reports import dimensions
from landing.reports.date_ranges import ALL_TIME, DateRange
from landing.reports.dimensions import Dimension
from landing.reports.sale_origins import build_origin_expression
from landing.reports.totals import Totals
from landing.rewards import visit_tags
from landing.rewards.models import DailyAggregate
from landing.sales import money
from landing.sales.models import Sale, Spend


def get_totals_by_campaign(campaign_ids: Collection[int], date_range: DateRange) -> defaultdict[int, Totals]:
    return _load_totals(campaign_ids, date_range, DailyAggregate.TOTAL, "campaign", F("campaign"), "campaign")


def get_totals_by_key(
    campaign_ids: Collection[int], date_range: DateRange, dimension: Dimension
) -> defaultdict[str, Totals]:
    if dimension is dimensions.DAY:
        event_field, sale_key = "date", F("day")
    else:
        event_field = "key"
        sale_key = F("action") if dimension is dimensions.ACTION else build_origin_expression(dimension.stored_as)
    stored = _load_totals(campaign_ids, date_range, dimension.stored_as, event_field, sale_key, None)
    is_tag = dimension.stored_as in visit_tags.NAMES

    result: defaultdict[str, Totals] = defaultdict(Totals)
    for key, totals in stored.items():
        key = visit_tags.get_report_key(key) if is_tag else key
        result[dimensions.NOT_ASSIGNED if key is None else dimension.get_key(key)].add(totals)
    if dimension.spend_field:
        for key, currency, _, units in _sum_spend(campaign_ids, date_range, dimension.spend_field):
            result[visit_tags.normalize_value(str(key)) or dimensions.NOT_ASSIGNED].spend[currency] += units
    return result


def filter_events(campaign_ids: Collection[int], date_range: DateRange, stored_as: str) -> QuerySet[DailyAggregate]:
    return DailyAggregate.objects.filter(campaign__in=campaign_ids, dimension=stored_as, date__range=date_range.bounds)


def split_by_month(
    campaign_ids: Collection[int], date_range: DateRange, stored_as: str
) -> list[QuerySet[DailyAggregate]]:
    """Return querysets that together equal `filter_events`, reading whole months from the monthly rows."""
    start, end = date_range.start, date_range.end
    first_month = start and ((start - timedelta(1)).replace(day=1) + timedelta(31)).replace(day=1)
    last_month_end = end and (end + timedelta(1)).replace(day=1) - timedelta(1)
    if first_month and last_month_end and first_month > last_month_end:
        return [filter_events(campaign_ids, date_range, stored_as)]
    parts = [(DateRange(first_month, last_month_end), stored_as + DailyAggregate.MONTHLY_SUFFIX)]
    if first_month and start != first_month:
        parts.append((DateRange(start, first_month - timedelta(1)), stored_as))
    if last_month_end and end != last_month_end:
        parts.append((DateRange(last_month_end + timedelta(1), end), stored_as))
    return [filter_events(campaign_ids, *part) for part in parts]


def filter_won_sales(campaign_ids: Collection[int], date_range: DateRange) -> QuerySet[Sale]:
    sales = Sale.objects.filter(campaign__in=campaign_ids, status=Sale.Status.WON)
    return sales if date_range == ALL_TIME else sales.filter(day__range=date_range.bounds)


def _load_totals(
    campaign_ids: Collection[int],
    date_range: DateRange,
    stored_as: str,
    event_field: str,
    sale_key: Any,
    spend_field: str | None,
) -> defaultdict[Any, Totals]:
    result: defaultdict[Any, Totals] = defaultdict(Totals)
    querysets = (
        [filter_events(campaign_ids, date_range, stored_as)]
        if event_field == "date"
        else split_by_month(campaign_ids, date_range, stored_as)
    )
    for events in querysets:
        for key, event, count in events.values_list(event_field, "event").annotate(total=Sum("count")):
            if count:
                result[key].events[event] += int(count)
    sales = filter_won_sales(campaign_ids, date_range).annotate(key=sale_key)
    for key, currency, count, units in money.aggregate_sales(sales, "key", "currency"):
        result[key].sales[currency] += count
        result[key].revenue[currency] += units
    review_field = "date" if event_field == "date" else stored_as if event_field == "key" else event_field
    _add_stages(result, campaign_ids, date_range, review_field)
    if spend_field:
        for key, currency, _, units in _sum_spend(campaign_ids, date_range, spend_field):
            result[key].spend[currency] += units
    return result


def _add_stages(
    result: defaultdict[Any, Totals], campaign_ids: Collection[int], date_range: DateRange, field: str
) -> None:
    """Add the qualified leads and their open deals, by `field` of Review."""
    reviews = Review.objects.filter(campaign__in=campaign_ids, date__range=date_range.bounds, is_counted=True)
    for key, stage, count in (
        reviews.filter(stage__in=QUALIFIED_STAGES).values_list(field, "stage").annotate(count=Count("*"))
    ):
        result[key].stages[stage] += count
    deals = Sale.objects.filter(
        campaign__in=campaign_ids,
        status=Sale.Status.OPEN,
        units__gt=0,
        lead__review__date__range=date_range.bounds,
        lead__review__stage__in=(Stage.QUALIFIED, Stage.WON),
    )
    for key, currency, _, units in money.aggregate_sales(deals, f"lead__review__{field}", "currency"):
        result[key].pipeline[currency] += units


def _sum_spend(campaign_ids: Collection[int], date_range: DateRange, field: str) -> list[tuple[Any, ...]]:
    spend = Spend.objects.filter(campaign__in=campaign_ids, date__range=date_range.bounds)
    return money.aggregate_sales(spend, field, "currency")
