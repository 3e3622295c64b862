"""The Redis client, and the name of every key."""

from functools import cache

from django.conf import settings
from redis import Redis

VISIT_STREAM = "leadgen:visits"  # stream: visits that are not in SQL yet
VISIT_CONSUMER_GROUP = "counters"  # its consumer group
EXCLUDED_REQUESTS = "leadgen:drops"  # hash: "<campaign id>:<reason>" to the request count
HEARTBEATS = "leadgen:heartbeats"  # hash: role to the Unix time of its last scheduled heartbeat
SALE_ORIGINS_VERSION = "leadgen:sale-origins"  # string: the sales version up to which origins are stored
WEIGHTS = "leadgen:weights"  # hash: campaign id to its published weights
WEIGHTS_VERSIONS = "leadgen:editions"  # hash: campaign id to its WeightsVersion


def get_histograms_key(campaign_id: int) -> str:
    return f"leadgen:histograms:{campaign_id}"


def get_lock_key(name: str) -> str:
    return f"leadgen:lock:{name}"


def get_progress_key(job_id: int) -> str:
    return f"leadgen:progress:{job_id}"


def get_experiment_key(name: str, part: str) -> str:
    return f"leadgen:experiment:{name}:{part}"


@cache
def get_client(*, text: bool = True) -> Redis:
    """The client does not retry, but a command that timed out may have been applied: make every write idempotent."""
    timeout = settings.REDIS_TIMEOUT
    return Redis.from_url(
        settings.REDIS_URL, decode_responses=text, socket_timeout=timeout, socket_connect_timeout=timeout
    )
