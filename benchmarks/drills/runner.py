"""One drill: traffic, the fault, the recovery, and the audit."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.drills import audit
from benchmarks.drills.drills import Drill
from benchmarks.drills.site import OF_CAMPAIGN, Site, format_sql_time
from benchmarks.drills.traffic import TIMEOUT_SECONDS, Traffic, VisitRecord
from harness.stack import wait_until
from landing.core import redis_store
from landing.optimization.weights import WeightsVersion


@dataclass(frozen=True)
class Outcome:
    records: Sequence[VisitRecord]
    lost: Sequence[VisitRecord]  # pages that were served and not counted
    recovery: float  # seconds from the fault's end until a new visit had reached the weights
    problems: Sequence[str]


def run_drill(
    site: Site, drill: Drill, records: list[VisitRecord], seconds: float, baseline_seconds: float, rate: float
) -> Outcome:
    """The fault lasts for `seconds`, with `baseline_seconds` of traffic before it and after the recovery."""
    drill.prepare(site)
    first = len(records)
    with Traffic(site.url, records, rate):
        time.sleep(baseline_seconds)
        with drill.fault(site):
            time.sleep(seconds)
        ended, record_count = time.monotonic(), len(records)
        wait_until(
            lambda: audit.get_counted_visitors(site) & {record.visitor for record in records[record_count:]},
            TIMEOUT_SECONDS,
        )
        _wait_for_weights(site)
        recovery = time.monotonic() - ended
        time.sleep(baseline_seconds)
    problems = list(drill.check(site))
    _wait_for_queues(site, records)

    drill_records, counted = records[first:], audit.get_counted_visitors(site)
    problems += [
        *audit.check_responses(drill, drill_records),
        *audit.check_records(site, drill, drill_records, ended),
    ]
    return Outcome(
        drill_records,
        [each for each in drill_records if each.visitor and each.visitor not in counted],
        recovery,
        problems,
    )


def _wait_for_weights(site: Site) -> None:
    [(campaign, version)] = site.fetch_rows(
        f"SELECT campaign_id, version FROM rewards_aggregateversion WHERE {OF_CAMPAIGN}"
    )

    def is_published() -> bool:
        stored_version = site.redis.hget(redis_store.WEIGHTS_VERSIONS, campaign)
        return bool(stored_version) and WeightsVersion(*json.loads(stored_version)).version >= version

    wait_until(is_published)


def _wait_for_queues(site: Site, records: Sequence[VisitRecord]) -> None:
    """Wait until no visit, reward or message is on its way."""
    last = next(record.visitor for record in reversed(records) if record.visitor)
    wait_until(lambda: last in audit.get_counted_visitors(site) and not site.redis.xlen(redis_store.VISIT_STREAM))
    wait_until(
        lambda: not site.fetch_rows("SELECT 1 FROM rewards_reward JOIN rewards_visit USING (visitor) WHERE pending")
    )
    wait_until(
        lambda: (
            not site.fetch_rows(
                f"SELECT 1 FROM delivery_delivery WHERE state = 'waiting' AND due_at < {format_sql_time()}"
            )
        )
    )
