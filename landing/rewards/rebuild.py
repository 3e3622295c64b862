"""Recompute aggregates from the visits, and correct the stored ones."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.db import connection, transaction
from django.db.models import Q

from landing.campaigns.models import Campaign
from landing.core import clock
from landing.core.parallel import map_in_processes
from landing.rewards import aggregates, histograms, periods, table_scans
from landing.rewards.bins import AggregateDelta
from landing.rewards.models import AggregateVersion, DailyAggregate, Visit, VisitAggregate, new_epoch

MAX_PENDING_CHUNKS = 6
MIN_PARALLEL_VISIT_COUNT = 200_000

type ProgressCallback = Callable[[int], None]  # takes the number of visits that have been read


class MissingCounts(NamedTuple):
    delta: AggregateDelta  # makes the stored aggregates equal to the sums of the visits
    epochs: dict[int, str]  # of the stored aggregates, by campaign id
    visit_count: int


def rebuild_aggregates(
    campaign: Campaign | None, on_progress: ProgressCallback = lambda visit_count: None
) -> dict[Campaign, int]:
    """Correct the aggregates of `campaign`, or of all, while ingestion continues.

    Return the number of SQL rows that were wrong, by campaign.
    """
    campaigns = [campaign] if campaign else list(Campaign.objects.order_by("slug"))
    for each in campaigns:
        if (version := aggregates.get_aggregate_version(each)).time_zone != each.time_zone:
            AggregateVersion.objects.filter(pk=version.pk).update(time_zone=each.time_zone)
    missing = compute_missing_counts(campaign, on_progress)
    is_large = len(campaigns) > 1 and missing.visit_count >= MIN_PARALLEL_VISIT_COUNT
    row_counts = (map_in_processes if is_large else map)(partial(_correct_aggregates, missing=missing), campaigns)
    return dict(zip(campaigns, row_counts, strict=True))


def _correct_aggregates(campaign: Campaign, missing: MissingCounts) -> int:
    if campaign.pk not in missing.epochs:  # It has been deleted.
        return 0
    changes = missing.delta.list_changes(campaign.pk)
    if changes.count_differences():
        # Updates are additive, so the difference stays valid during ingestion. The epoch shows whether a concurrent
        # rebuild has already applied it.
        with transaction.atomic():
            locked_rows = aggregates.lock_aggregates({campaign.pk})
            unchanged = AggregateVersion.objects.filter(pk=campaign.pk, epoch=missing.epochs[campaign.pk])
            if is_applied := unchanged.update(epoch=new_epoch()):
                aggregates.store_changes(dict.fromkeys(locked_rows, changes), urgent=True)
        if not is_applied:
            return _correct_aggregates(campaign, compute_missing_counts(campaign))
    histograms.sync_histograms(campaign.pk, replaces_all=True)
    return changes.count_rows()


def compute_missing_counts(
    campaign: Campaign | None, on_progress: ProgressCallback = lambda visit_count: None
) -> MissingCounts:
    """Compare the aggregates of `campaign`, or of all, with the visits.

    Campaigns share the pages of a table, so reading all of them at once is several times as fast as one by one.
    """
    now = clock.get_timestamp()
    is_selected = Q(campaign=campaign) if campaign else Q()
    is_retained = Q(
        *(Q(span=span, start__gte=start) for span, start in periods.get_retention_starts(now).items()), _connector=Q.OR
    )
    with _open_read_snapshot(), ThreadPoolExecutor(1) as executor:
        versions = list(AggregateVersion.objects.filter(is_selected))
        zones = {each.pk: each.zone for each in Campaign.objects.all()}  # for those without aggregates
        delta = AggregateDelta(zones | {version.pk: ZoneInfo(version.time_zone) for version in versions}, now)
        for version in versions:
            delta.subtract_delays(version.pk, version.delays)
        pending: deque[Future[int]] = deque()
        visit_count = 0
        for add_chunk in table_scans.iterate_chunks(
            Visit.objects.filter(is_selected),
            VisitAggregate.objects.filter(is_selected, is_retained),
            DailyAggregate.objects.filter(is_selected),
        ):
            pending.append(executor.submit(add_chunk, delta))
            if len(pending) > MAX_PENDING_CHUNKS:
                on_progress(visit_count := visit_count + pending.popleft().result())
        on_progress(visit_count := visit_count + sum(future.result() for future in pending))
    return MissingCounts(delta, {version.pk: version.epoch for version in versions}, visit_count)


@contextmanager
def _open_read_snapshot() -> Iterator[None]:
    """Read from one consistent snapshot. Unlike `atomic`, it does not take the SQLite write lock."""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("COMMIT")
