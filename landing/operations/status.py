"""Queue lengths, lags and failures, for the status page and the metrics."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.db.models import Min
from redis import RedisError

from landing.alerts import watchdog
from landing.campaigns.models import Campaign
from landing.core import clock, redis_store
from landing.delivery.models import Delivery, Destination, get_kind_labels
from landing.jobs.models import Job
from landing.operations import domains
from landing.optimization import weights
from landing.rewards.services import get_countable_rewards
from landing.rewards.visits import VisitEvent


@dataclass
class Status:
    redis_up: bool = False
    waiting: dict[str, int] = field(default_factory=dict)  # by queue
    lag: dict[str, float] = field(default_factory=dict)  # by queue: how long the oldest entry has waited, in seconds
    weights_age: dict[str, float] = field(default_factory=dict)  # by live campaign
    excluded_requests: Counter[str] = field(default_factory=Counter)  # by reason
    failed_deliveries: dict[str, int] = field(default_factory=dict)  # by kind
    failing_hosts: list[str] = field(default_factory=list)
    heartbeat_ages: dict[str, float] = field(default_factory=dict)  # by role, in seconds


def collect_status() -> Status:
    status, now = Status(), clock.get_timestamp()
    with suppress(RedisError):
        _add_redis_status(status, now)
        if settings.MANAGED_HTTPS:
            status.failing_hosts = [host for host, each in domains.get_statuses().items() if each and each.advice]
        status.redis_up = True

    rewards = get_countable_rewards()
    status.waiting["rewards"] = rewards.count()
    status.lag["rewards"] = max(now - (rewards.aggregate(oldest=Min("at"))["oldest"] or now), 0)
    due_deliveries = Delivery.objects.filter(state=Delivery.State.WAITING, due_at__lte=clock.get_datetime())
    paused = Destination.objects.filter(paused_until__gt=clock.get_datetime())  # They wait for no worker.
    queues: dict[str, tuple[Any, str]] = {
        "deliveries": (due_deliveries.exclude(destination__in=paused), "due_at"),
        "jobs": (Job.objects.filter(state=Job.State.QUEUED), "created_at"),
    }
    for name, (rows, since) in queues.items():
        oldest = rows.aggregate(oldest=Min(since))["oldest"]
        status.waiting[name], status.lag[name] = rows.count(), max(now - oldest.timestamp(), 0) if oldest else 0
    failed = Delivery.objects.filter(state=Delivery.State.FAILED)
    status.failed_deliveries = {kind: failed.filter(kind=kind).count() for kind in get_kind_labels()}
    return status


def _add_redis_status(status: Status, now: float) -> None:
    redis: Any = redis_store.get_client()
    first = redis.xrange(redis_store.VISIT_STREAM, count=1)
    status.waiting["visits"] = redis.xlen(redis_store.VISIT_STREAM)
    status.lag["visits"] = max(now - _get_entry_time(first[0][0], first[0][1], now), 0) if first else 0
    for name, count in redis.hgetall(redis_store.EXCLUDED_REQUESTS).items():
        status.excluded_requests[name.partition(":")[2]] += int(count)
    status.heartbeat_ages = {role: max(now - at, 0) for role, at in watchdog.get_heartbeats().items()}
    versions = weights.get_versions()
    for pk, slug, cache_version in Campaign.objects.filter(status=Campaign.Status.LIVE).values_list(
        "pk", "slug", "cache_version"
    ):
        # A campaign with no weights has been waiting since it last changed.
        status.weights_age[slug] = max(now - (versions[pk].at if pk in versions else cache_version / 1e9), 0)


def _get_entry_time(entry_id: str, fields: dict[str, str], now: float) -> float:
    """Stream ids never decrease, so after a clock step they can be in the future. Then use the first visit's time."""
    added_at = int(entry_id.partition("-")[0]) / 1000
    return added_at if added_at <= now else VisitEvent(*json.loads(fields["visits"])[0]).at
