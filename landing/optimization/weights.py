"""The published weights in Redis. The worker writes them, and the web processes and reports read them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from landing.core import redis_store


class WeightsVersion(NamedTuple):
    """The time and the inputs of one computation of the weights."""

    at: float
    cache_version: int  # Campaign.cache_version
    epoch: str  # AggregateVersion.epoch
    version: int  # AggregateVersion.version
    bin_count: int = 0
    page_count: int = 0


@dataclass(frozen=True)
class WeightsSnapshot:
    version: WeightsVersion
    by_segment: dict[str, dict[str, float]]  # segment, then action
    overall: dict[str, float]  # the same, averaged over the segments of recent visitors
    means: dict[str, float]
    bounds: dict[str, float | None]
    explanation: str
    visitors: int
    leads: int


def publish_snapshot(campaign_id: int, snapshot: WeightsSnapshot) -> None:
    pipe = redis_store.get_client().pipeline()
    pipe.hset(redis_store.WEIGHTS, str(campaign_id), json.dumps(asdict(snapshot)))
    pipe.hset(redis_store.WEIGHTS_VERSIONS, str(campaign_id), json.dumps(snapshot.version))
    pipe.execute()


def get_versions() -> dict[int, WeightsVersion]:
    encoded_versions: Any = redis_store.get_client().hgetall(redis_store.WEIGHTS_VERSIONS)
    return {int(campaign_id): _decode_version(encoded) for campaign_id, encoded in encoded_versions.items()}


@lru_cache(maxsize=2048)  # A web process reads every campaign's version ten times a second.
def _decode_version(encoded: str) -> WeightsVersion:
    return WeightsVersion(*json.loads(encoded))


def get_snapshot(campaign_id: int) -> WeightsSnapshot | None:
    text: Any = redis_store.get_client().hget(redis_store.WEIGHTS, str(campaign_id))
    if text is None:
        return None
    version, *fields = json.loads(text).values()
    return WeightsSnapshot(WeightsVersion(*version), *fields)


def delete_snapshot(campaign_id: int) -> None:
    pipe = redis_store.get_client().pipeline()
    pipe.delete(redis_store.get_histograms_key(campaign_id))
    pipe.hdel(redis_store.WEIGHTS, str(campaign_id))
    pipe.hdel(redis_store.WEIGHTS_VERSIONS, str(campaign_id))
    pipe.execute()


def normalize_weights(actions: Sequence[str], weights: Mapping[str, float]) -> list[float]:
    """Return weights for `actions` that sum to 1, even if `weights` was computed for other actions.

    An action that is missing from `weights` gets an equal share.
    """
    shares = [weights.get(action, 1 / max(len(actions) - 1, 1)) for action in actions]
    total = sum(shares)
    return [share / total if total else 1 / len(actions) for share in shares]
