"""The part of a report that comes from Redis, and its fallback when Redis is unavailable."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.conf import settings
from redis import Redis, RedisError

from landing.campaigns.models import Campaign
from landing.core import redis_store
from landing.optimization import weights
from landing.optimization.services import IDLE_UPDATE_INTERVAL_SECONDS
from landing.optimization.variants import VariantEntry, list_live_pages
from landing.reports.results import WeightsFigures

PING_TIMEOUT_SECONDS = 0.5
GRACE_SECONDS = 60  # how late an update may be before the weights are reported as stale


@dataclass(frozen=True)
class ServingState:
    live_actions: list[str]
    snapshot: weights.WeightsSnapshot | None
    excluded_requests: dict[str, int] | None  # None if Redis is unavailable
    _weights_by_segment: dict[str | None, dict[str, float]] = field(default_factory=dict)

    @property
    def is_known(self) -> bool:
        return self.excluded_requests is not None or len(self.live_actions) < 2

    def get_weight(self, entry: VariantEntry, segment: str | None = None) -> float | None:
        if segment not in self._weights_by_segment:
            published = {}
            if self.snapshot:
                published = self.snapshot.by_segment.get(segment, {}) if segment else self.snapshot.overall
            normalized = weights.normalize_weights(self.live_actions, published)
            self._weights_by_segment[segment] = dict(zip(self.live_actions, normalized, strict=True))
        by_action = self._weights_by_segment[segment]
        page_weights = [by_action[page.action] for page in entry.pages if page.action in by_action]
        return None if page_weights and not self.is_known else sum(page_weights, 0.0)

    def get_estimate(self, entry: VariantEntry) -> tuple[float | None, float | None]:
        """Return the learner's mean and upper bound for the variant's best page."""
        if self.snapshot is None:
            return None, None
        means = self.snapshot.means
        action = max((page.action for page in entry.pages), key=lambda action: means.get(action, 0), default="")
        return means.get(action), self.snapshot.bounds.get(action)

    def describe_weights(self, campaign: Campaign, now: float) -> WeightsFigures:
        version = self.snapshot.version if self.snapshot else None
        is_overdue = version is not None and now - version.at > IDLE_UPDATE_INTERVAL_SECONDS + GRACE_SECONDS
        misses_edit = version is None or version.cache_version != campaign.cache_version
        is_late = is_overdue or (misses_edit and now - campaign.cache_version / 1e9 > GRACE_SECONDS)
        is_stale = self.is_known and len(self.live_actions) > 1 and is_late
        return WeightsFigures(self.is_known, is_stale, version.at if version else None, self._get_explanation(campaign))

    def _get_explanation(self, campaign: Campaign) -> str:
        if campaign.status != Campaign.Status.LIVE:
            return "The campaign is not live, so no variant gets traffic."
        if len(self.live_actions) < 2:
            return "The only live variant gets all the traffic." if self.live_actions else "No variant is live."
        if not self.is_known:
            return "The weights are unknown, because Redis does not answer. Pages are served from the last ones."
        if self.snapshot is None:
            return "Traffic is split equally until the learner publishes its first weights."
        return self.snapshot.explanation


@cache
def _get_probe_client(url: str) -> Redis:
    return Redis.from_url(url, socket_timeout=PING_TIMEOUT_SECONDS, socket_connect_timeout=PING_TIMEOUT_SECONDS)


def load_serving_state(campaign: Campaign, entries: list[VariantEntry]) -> ServingState:
    live_actions = [page.action for page in list_live_pages(entries) if campaign.status == Campaign.Status.LIVE]
    try:
        _get_probe_client(settings.REDIS_URL).ping()
        fields: Any = redis_store.get_client().hscan_iter(
            redis_store.EXCLUDED_REQUESTS, match=f"{campaign.pk}:*", count=10_000
        )
        excluded_requests = {name.partition(":")[2]: int(count) for name, count in sorted(fields)}
        return ServingState(
            live_actions, weights.get_snapshot(campaign.pk) if live_actions else None, excluded_requests
        )
    except RedisError:
        return ServingState(live_actions, None, None)
