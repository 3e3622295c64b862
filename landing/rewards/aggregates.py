"""The aggregates in SQL. They change in the same transaction as the visits that they sum."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import zip_longest
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import F, Q, QuerySet

from landing.campaigns.models import Campaign
from landing.core import bulk, clock
from landing.rewards import periods
from landing.rewards.bins import BIN_FIELDS, DAILY_FIELDS, AggregateChanges, AggregateDelta, Bin, Bins
from landing.rewards.models import AggregateVersion, DailyAggregate, VisitAggregate

_ADD_DAILY_ON_CONFLICT = """
ON CONFLICT (campaign_id, dimension, date, key, event) DO UPDATE SET
    count = rewards_dailyaggregate.count + excluded.count
"""
_ADD_ON_CONFLICT = """
ON CONFLICT (campaign_id, span, start, action, segment, stage, bonus) DO UPDATE SET
    count = rewards_visitaggregate.count + excluded.count,
    inverse = rewards_visitaggregate.inverse + excluded.inverse,
    inverse_square = rewards_visitaggregate.inverse_square + excluded.inverse_square,
    version = excluded.version
"""


def get_aggregate_version(campaign: Campaign) -> AggregateVersion:
    return AggregateVersion.objects.get_or_create(campaign=campaign, defaults={"time_zone": campaign.time_zone})[0]


@contextmanager
def update_aggregates(campaign_ids: set[int], *, urgent: bool) -> Iterator[AggregateDelta]:
    """Lock the campaigns' aggregates, yield an empty delta for those that exist, and then store it."""
    with transaction.atomic():
        locked_rows = lock_aggregates(campaign_ids)
        delta = AggregateDelta({row.pk: ZoneInfo(row.time_zone) for row in locked_rows}, clock.get_timestamp())
        yield delta
        store_changes({row: delta.list_changes(row.pk) for row in locked_rows}, urgent=urgent)


def lock_aggregates(campaign_ids: set[int]) -> list[AggregateVersion]:
    for campaign in Campaign.objects.filter(pk__in=campaign_ids, aggregate_version=None):
        get_aggregate_version(campaign)
    queryset = AggregateVersion.objects.filter(pk__in=campaign_ids)
    return list(queryset.select_for_update().order_by("pk"))  # A fixed lock order prevents deadlocks.


def store_changes(changes_by_version: Mapping[AggregateVersion, AggregateChanges], *, urgent: bool) -> None:
    """The keys must come from `lock_aggregates` in the same transaction."""
    bin_rows, daily_rows = [], []
    for row, changes in changes_by_version.items():
        bin_rows += [(row.pk, *change, row.version + 1) for change in changes.bins]
        daily_rows += [(row.pk, *change) for change in changes.daily_counts]
        if any(changes.delays):
            row.delays = [sum(pair) for pair in zip_longest(row.delays, changes.delays, fillvalue=0)]
            row.save(update_fields=["delays"])
    bulk.insert_rows(VisitAggregate, ("campaign", *BIN_FIELDS, "version"), bin_rows, _ADD_ON_CONFLICT)
    bulk.insert_rows(DailyAggregate, ("campaign", *DAILY_FIELDS), daily_rows, _ADD_DAILY_ON_CONFLICT)
    _increment_versions(AggregateVersion.objects.filter(pk__in=[row.pk for row in changes_by_version]), urgent=urgent)


def _increment_versions(aggregate_versions: QuerySet[AggregateVersion], *, urgent: bool) -> None:
    aggregate_versions.update(
        version=F("version") + 1, urgent_version=F("version") + 1 if urgent else F("urgent_version")
    )


def invalidate_sales_weights(campaign_ids: set[int]) -> None:
    """Mark the weights as outdated for those of `campaign_ids` whose goal is sales or revenue."""
    _increment_versions(
        AggregateVersion.objects.filter(pk__in=campaign_ids).exclude(campaign__goal=Campaign.Goal.LEADS), urgent=True
    )


def load_bins(aggregates: QuerySet[VisitAggregate]) -> Bins:
    return {Bin._make(row[:6]): row[6:] for row in aggregates.values_list(*BIN_FIELDS)}


def _select_windows(campaign_id: int, windows: Mapping[int, range]) -> QuerySet[VisitAggregate]:
    # The campaign is repeated in each branch, so that SQLite uses the index for each.
    branches = [
        Q(campaign=campaign_id, span=span, start__gte=starts.start, start__lt=starts.stop)
        for span, starts in windows.items()
    ]
    return VisitAggregate.objects.filter(Q(*branches, _connector=Q.OR)).exclude(count=0)


def get_current_bins(campaign_id: int, now: float) -> Bins:
    """Return the bins that the learner reads. They contain each visit exactly once."""
    return load_bins(_select_windows(campaign_id, periods.get_read_windows(now)))


def select_stored_bins(campaign_id: int, now: float) -> QuerySet[VisitAggregate]:
    """Return all unexpired bins, at every span."""
    return _select_windows(
        campaign_id, {span: range(start, 2**62) for span, start in periods.get_retention_starts(now).items()}
    )


def delete_expired_bins(campaign_id: int, now: float) -> None:
    for span, start in periods.get_retention_starts(now - periods.HOUR).items():
        VisitAggregate.objects.filter(campaign=campaign_id, span=span, start__lt=start).delete()
