"""The order of the measurements."""

from collections.abc import Collection

from benchmarks.scale import reads, storage, writes
from benchmarks.scale.features import measure_features
from benchmarks.scale.features.timer import is_followed_up
from benchmarks.scale.report import Report, format_duration
from benchmarks.scale.site import IS_SET_UP, Site
from benchmarks.scale.sizes import Size
from harness.stack import is_redis_ready, wait_until
from landing.campaigns.models import Campaign
from landing.core import redis_store
from landing.optimization import weights
from landing.rewards.models import AggregateVersion

START_COUNT = 3


def run_measurements(site: Site, size: Size, report: Report, parts: Collection[str]) -> None:
    try:
        site.time_startup()
        _wait_until_idle()
        wait_until(lambda: not Campaign.objects.filter(cached_analysis=None).exists(), 600)  # A seed has none.
        wait_until(is_followed_up, 600)  # the import of its sales
        if "space" in parts:
            storage.measure_disk(size, report)
        if "start" in parts:
            _measure_warm_starts(site, report)
        if "screens" in parts:
            reads.measure_screens(site, report)
        if "stats" in parts:
            reads.measure_stats_command(site, report, "while `up` runs")
            reads.measure_report_query(report)
        if "rewards" in parts:
            writes.measure_reward_latency(site, size, report, "no other traffic")
            with writes.generate_traffic(site, size):
                writes.measure_reward_latency(site, size, report, "traffic on every campaign")
        if "submits" in parts:
            with writes.generate_traffic(site, size):
                writes.measure_submits(site, report, "traffic on every campaign")
        if "ingest" in parts:
            writes.measure_ingestion(site, size, report)
            writes.measure_submits_during_backlog(site, size, report)
        _wait_until_idle()
        if "space" in parts:
            storage.measure_redis(size, report)
        if "commands" in parts:
            reads.measure_long_commands(site, report)
        if "features" in parts:
            measure_features(site, report)
    finally:
        site.stop()
    if "stats" in parts:
        reads.measure_stats_command(site, report, "while nothing runs")


def _wait_until_idle() -> None:
    """Wait until all visits are counted, and every campaign's weights are up to date."""
    wait_until(
        lambda: (
            is_redis_ready(redis_store.get_client()) and not redis_store.get_client().xlen(redis_store.VISIT_STREAM)
        ),
        600,
    )
    wait_until(_are_weights_current, 600)


def _are_weights_current() -> bool:
    learned = {pk: weights_version.version for pk, weights_version in weights.get_versions().items()}
    return len(learned) == Campaign.objects.count() and learned == dict(
        AggregateVersion.objects.values_list("pk", "version")
    )


def _measure_warm_starts(site: Site, report: Report) -> None:
    times = []
    for _ in range(START_COUNT):
        site.stop()
        times.append((site.time_startup(), site.get_cpu_seconds()))
    wall, cpu_seconds = max(times)
    command = "bin/start" if IS_SET_UP else "manage.py up"
    report.add_duration(
        f"warm `{command}` to the first page, the slowest", wall, 5, f"CPU {format_duration(cpu_seconds)}"
    )
    _wait_until_idle()
