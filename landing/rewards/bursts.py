"""Retract the visits of a burst from one network, which a web process reports through the visit stream."""

import json
from typing import Any

from landing.core import redis_store
from landing.rewards.models import Reward
from landing.rewards.services import retract_visits

STREAM_FIELD = "burst"
MIN_HUMAN_CONVERSION_RATE = 0.005  # A network whose visitors convert this often is a large office, not a script.


def encode_stream_entry(campaign_id: int, visitors: list[str]) -> dict[Any, Any]:
    return {STREAM_FIELD: json.dumps([campaign_id, visitors])}


def retract_burst(encoded: str) -> None:
    campaign_id, visitors = json.loads(encoded)
    submits = Reward.objects.filter(campaign=campaign_id, visitor__in=visitors, kind=Reward.SUBMIT, active=True)
    if submits.count() < MIN_HUMAN_CONVERSION_RATE * len(visitors) and (count := retract_visits(campaign_id, visitors)):
        redis_store.get_client().hincrby(redis_store.EXCLUDED_REQUESTS, f"{campaign_id}:burst", count)
