"""The Redis cache of the histograms, one hash per campaign, and their conversion to the learner's input."""

import json
from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from landing.campaigns.models import Campaign
from landing.core import bulk, redis_store
from landing.rewards import periods
from landing.rewards.bins import BIN_FIELDS, SCALE, Bin, Bins
from landing.rewards.models import AggregateVersion, ConversionStep, VisitAggregate
from landing.rewards.segments import parse_segment
from learner.histograms import DELAY_BINS, Histograms

_VERSION_FIELD = "state"  # the only hash field that is not a bin: [epoch, version]
_BIN_FORMAT = "{} {} {} {} {} {}"  # the hash field of a Bin
_INITIAL_VERSION = '["", 0]'

RewardFunction = Callable[[int, float], float]  # from a bin's stage and bonus to its reward


class CachedHistograms(NamedTuple):
    version: int  # AggregateVersion.version when the bins were cached
    bins: Bins


def _decode_bin(field: str) -> Bin:
    span, start, action, segment, stage, bonus = field.split(" ")
    return Bin(int(span), int(start), action, segment, int(stage), float(bonus))


def sync_histograms(campaign_id: int, *, replaces_all: bool = False) -> AggregateVersion:
    """Update the Redis histograms from SQL, and return the version that they now match.

    Only bins that changed since the cached version are written, and they are set rather than incremented. The call is
    therefore idempotent, and also repairs a Redis that was flushed or rolled back.
    """
    key = redis_store.get_histograms_key(campaign_id)

    def copy_bins(pipe: Any) -> AggregateVersion:
        epoch, version = json.loads(pipe.hget(key, _VERSION_FIELD) or _INITIAL_VERSION)
        aggregate_version = AggregateVersion.objects.get(pk=campaign_id)
        pipe.multi()
        if replaces_all or epoch != aggregate_version.epoch or version > aggregate_version.version:
            pipe.delete(key)
            version = 0
        changed = VisitAggregate.objects.filter(campaign=campaign_id, version__gt=version)
        rows = zip(*bulk.read_columns(changed, BIN_FIELDS), strict=True)
        fields = {_BIN_FORMAT.format(*row): f"{row[6]} {row[7]} {row[8]}" for row in rows}
        pipe.hset(
            key, mapping=fields | {_VERSION_FIELD: json.dumps([aggregate_version.epoch, aggregate_version.version])}
        )
        return aggregate_version

    redis: Any = redis_store.get_client()
    matched: AggregateVersion = redis.transaction(copy_bins, key, value_from_callable=True)
    return matched


def get_cached_histograms(campaign_id: int) -> CachedHistograms:
    fields: Any = redis_store.get_client().hgetall(redis_store.get_histograms_key(campaign_id))
    _, version = json.loads(fields.pop(_VERSION_FIELD, _INITIAL_VERSION))
    bins = {}
    for field, sums in fields.items():
        count, inverse, inverse_square = sums.split(" ")
        bins[_decode_bin(field)] = (int(count), int(inverse), int(inverse_square))
    return CachedHistograms(version, bins)


def get_current_bins(campaign_id: int, now: float) -> Bins:
    """Return the cached equivalent of `aggregates.get_current_bins`, and delete expired bins to bound memory."""
    bins, retention_starts, windows = (
        get_cached_histograms(campaign_id).bins,
        periods.get_retention_starts(now),
        periods.get_read_windows(now),
    )
    if expired_fields := [_BIN_FORMAT.format(*bin) for bin in bins if bin.start < retention_starts[bin.span]]:
        redis_store.get_client().hdel(redis_store.get_histograms_key(campaign_id), *expired_fields)
    return {bin: sums for bin, sums in bins.items() if sums[0] and bin.start in windows[bin.span]}


def get_reward_function(campaign: Campaign) -> RewardFunction:
    """Reward values are applied on reading, so changing them needs no rebuild."""
    values = (0.0, campaign.submit_reward, campaign.submit_reward + campaign.download_reward)
    return lambda stage, bonus: values[stage] + bonus


def get_lead_indicator(stage: int, bonus: float) -> float:
    return float(stage >= ConversionStep.SUBMITTED)


def build_histograms(bins: Bins, value: RewardFunction, delays: list[int]) -> Histograms:
    spans, starts, names, segment_names, stages, bonuses = zip(*bins, strict=True) if bins else [()] * len(Bin._fields)
    actions = {name: index for index, name in enumerate(sorted(set(names)))}
    segments = {name: index for index, name in enumerate(sorted(set(segment_names)))}
    start = np.array(starts, float)
    count, inverse, inverse_square = np.fromiter(chain.from_iterable(bins.values()), float).reshape(-1, 3).T
    return Histograms(
        actions=tuple(actions),
        segments=tuple(parse_segment(name) for name in segments),
        action=np.fromiter(map(actions.get, names), np.int64),
        segment=np.fromiter(map(segments.get, segment_names), np.int64),
        start=start,
        end=start + spans,
        reward=np.fromiter(map(value, stages, bonuses, strict=False), float),
        count=count,
        inverse=inverse / SCALE,
        inverse_square=inverse_square / SCALE,
        delays=np.array(delays or [0] * DELAY_BINS, float),
    )
