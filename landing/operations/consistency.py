import time
from dataclasses import dataclass

from landing.campaigns.models import Campaign
from landing.core import clock
from landing.optimization import weights
from landing.rewards import aggregates, histograms, periods
from landing.rewards.models import AggregateVersion
from landing.rewards.rebuild import MissingCounts, compute_missing_counts

SYNC_TIMEOUT_SECONDS = 3  # for the workers to copy the latest aggregates to Redis


@dataclass(frozen=True)
class Differences:
    """How many bins differ from what the visits sum to."""

    sql: int
    redis: int

    def __bool__(self) -> bool:
        return bool(self.sql or self.redis)


def check_aggregates(campaign: Campaign, missing: MissingCounts | None = None) -> Differences:
    """`missing` is for a caller that has already compared all campaigns."""
    missing = missing or compute_missing_counts(campaign)
    sql_count = missing.delta.list_changes(campaign.pk).count_differences()
    return Differences(sql_count, _count_redis_differences(campaign) if campaign.pk in missing.epochs else 0)


def _count_redis_differences(campaign: Campaign) -> int:
    """Bins in Redis that differ from SQL, except those that changed after the copy's version."""
    if campaign.status != Campaign.Status.LIVE:
        return 0  # Only live campaigns are kept in Redis.
    deadline = time.monotonic() + SYNC_TIMEOUT_SECONDS
    target_version = AggregateVersion.objects.get(pk=campaign.pk).version
    while (
        copy := histograms.get_cached_histograms(campaign.pk)
    ).version < target_version and time.monotonic() < deadline:
        if _is_queued_for_update(campaign.pk, copy.version):
            target_version = copy.version
            break
        time.sleep(0.1)
    now = clock.get_timestamp()
    kept = periods.get_retention_starts(now)
    in_sql = aggregates.load_bins(aggregates.select_stored_bins(campaign.pk, now))
    changed_since = aggregates.load_bins(
        campaign.visit_aggregates.filter(version__gt=max(copy.version, target_version))
    )
    return sum(
        in_sql.get(bin, (0, 0, 0)) != copy.bins.get(bin, (0, 0, 0))
        for bin in (in_sql.keys() | copy.bins.keys()) - changed_since.keys()
        if bin.start >= kept[bin.span]
    )


def _is_queued_for_update(campaign_id: int, version: int) -> bool:
    """Whether the copy is complete and the workers are busy. With many active campaigns the queue takes minutes."""
    versions = weights.get_versions()
    is_complete = campaign_id in versions and versions[campaign_id].version <= version
    return is_complete and any(
        edition.at > clock.get_timestamp() - SYNC_TIMEOUT_SECONDS for edition in versions.values()
    )
