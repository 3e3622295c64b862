"""Visitors and leads by variant over time, in the finest periods that suit the date range."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from django.db.models import Q, QuerySet, Sum

from landing.campaigns.models import Campaign
from landing.optimization.variants import parse_action
from landing.reports import selectors
from landing.reports.date_ranges import ALL_TIME, DateRange
from landing.rewards import periods
from landing.rewards.models import ConversionStep, DailyAggregate, Reward

OTHER_VARIANTS = 0
MAX_COLUMNS = 72  # Above this, the next longer period is used.


class ConversionCounts(NamedTuple):
    visitors: int = 0
    leads: int = 0

    def add(self, visitors: int, leads: int) -> ConversionCounts:
        return ConversionCounts(self.visitors + visitors, self.leads + leads)


@dataclass(frozen=True)
class TimelinePeriod:
    tick: str
    title: str
    counts: dict[int, ConversionCounts]  # by variant id


@dataclass(frozen=True)
class Timeline:
    step: str
    periods: list[TimelinePeriod]  # from the first event to the last, with no gaps


class _Columns(NamedTuple):
    step: str
    indices: dict[Any, int]  # by period start
    labels: list[tuple[str, str]]  # each column's tick and title


def build_timeline(
    campaign: Campaign, date_range: DateRange, now: float, variant_ids: Collection[int] | None = None
) -> Timeline:
    """With `variant_ids`, daily visitors of all other variants are summed under OTHER_VARIANTS."""
    span = _find_intraday_span(campaign, now) if date_range == ALL_TIME else None
    if span:
        bins = campaign.visit_aggregates.filter(span=span, count__gt=0).values_list("start", "action")
        rows = _sum_counts(bins, Q(), Q(stage__gte=ConversionStep.SUBMITTED))
    else:
        rows = _load_daily_rows(campaign.pk, date_range, variant_ids)
    if not (starts := {row[0] for row in rows}):
        return Timeline("day", [])

    columns = _build_time_columns(starts, span, campaign.zone) if span else _build_day_columns(starts)
    ids = {action: parse_action(action)[0] if action else OTHER_VARIANTS for action in {row[1] for row in rows}}
    sums: list[defaultdict[int, list[int]]] = [defaultdict(lambda: [0, 0]) for _ in columns.labels]
    for start, action, visitors, leads in rows:
        cell = sums[columns.indices[start]][ids[action]]
        cell[0] += int(visitors)
        cell[1] += int(leads)
    return Timeline(
        columns.step,
        [
            TimelinePeriod(*labels, {variant_id: ConversionCounts(*cell) for variant_id, cell in cells.items()})
            for labels, cells in zip(columns.labels, sums, strict=True)
        ],
    )


def _load_daily_rows(campaign_id: int, date_range: DateRange, variant_ids: Collection[int] | None) -> list[Any]:
    """Return rows of a date, an action, visitors and leads. The action "" stands for the other variants."""
    events = selectors.filter_events([campaign_id], date_range, "action").filter(count__gt=0)
    filters = Q(event=DailyAggregate.VISIT), Q(event=Reward.SUBMIT)
    if variant_ids is None:
        return _sum_counts(events.values_list("date", "key"), *filters)
    [months] = selectors.split_by_month([campaign_id], ALL_TIME, "action")
    actions = [key for key in set(months.values_list("key", flat=True)) if parse_action(key)[0] in variant_ids]
    rows = _sum_counts(events.filter(key__in=actions).values_list("date", "key"), *filters)
    totals = selectors.filter_events([campaign_id], date_range, DailyAggregate.TOTAL).filter(filters[0])
    others = Counter(dict(totals.values_list("date", "count")))
    for day, _, visitors, _ in rows:
        others[day] -= visitors
    return rows + [(day, "", visitors, 0) for day, visitors in others.items() if visitors > 0]


def _sum_counts(groups: QuerySet[Any, Any], is_visit: Q, is_lead: Q) -> list[Any]:
    return list(
        groups.annotate(
            visitors=Sum("count", filter=is_visit, default=0), leads=Sum("count", filter=is_lead, default=0)
        )
    )


def _find_intraday_span(campaign: Campaign, now: float) -> int | None:
    """Return the shortest span below a day whose stored periods cover all visits in at most MAX_COLUMNS columns."""
    retention_starts, finest_span = periods.get_retention_starts(now), None
    for longer_span, span in pairwise(reversed(periods.SPANS)):
        starts = campaign.visit_aggregates.filter(span=longer_span).values_list("start", flat=True)
        first_start = starts.order_by("start").first()
        if first_start is None or first_start < retention_starts[span]:
            break
        if span < periods.DAY and not starts.filter(start__gt=first_start + MAX_COLUMNS * span - longer_span).exists():
            finest_span = span
    return finest_span


def _build_time_columns(starts: Collection[int], span: int, zone: ZoneInfo) -> _Columns:
    first = min(starts)
    times = [datetime.fromtimestamp(start, zone) for start in range(first, max(starts) + 1, span)]
    return _Columns(
        "hour" if span == periods.HOUR else "five minutes",
        {start: (start - first) // span for start in starts},
        [(f"{time:%H:%M}", f"{time:%a %-d %b, %H:%M}") for time in times],
    )


def _build_day_columns(dates: Collection[date]) -> _Columns:
    first, last = min(dates), max(dates)
    if (last - first).days < MAX_COLUMNS:
        day_count, step, title_prefix = 1, "day", "%a"
    else:
        first -= timedelta(first.weekday())
        week_count = (last - first).days // (7 * MAX_COLUMNS) + 1
        day_count, step = 7 * week_count, "week" if week_count == 1 else f"{week_count} weeks"
        title_prefix = f"{step.capitalize()} from"
    starts = [first + timedelta(offset) for offset in range(0, (last - first).days + 1, day_count)]
    return _Columns(
        step,
        {day: (day - first).days // day_count for day in dates},
        [(f"{start:%-d %b}", f"{start:{title_prefix} %-d %b %Y}") for start in starts],
    )
