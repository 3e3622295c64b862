"""Buffers a web process's writes to Redis. Requests only append here, so a slow Redis never delays one.

Visits stay in memory until the next flush that succeeds. Leads and rewards are never buffered: they are in SQL.
"""

from collections import Counter, deque

from landing.core import redis_store, scheduling
from landing.rewards import bursts, visits

MAX_BUFFERED_VISITS = 500_000  # while Redis is down; about 150 MB


_visits: deque[visits.VisitEvent] = deque()
_unsent: list[visits.VisitEvent] = []
_bursts: deque[tuple[int, list[str]]] = deque(maxlen=100)
_excluded_requests: deque[tuple[int, str]] = deque(maxlen=MAX_BUFFERED_VISITS)


def record_visit(visit: visits.VisitEvent) -> None:
    if len(_visits) < MAX_BUFFERED_VISITS:
        _visits.append(visit)
    else:
        record_excluded_request(visit.campaign, "overflow")


def record_excluded_request(campaign_id: int, reason: str) -> None:
    """Note a request that was not counted as a visit."""
    _excluded_requests.append((campaign_id, reason))


def record_burst(campaign_id: int, visitors: list[str]) -> None:
    """Have the worker retract the visits of `visitors`, who all came from one network."""
    _bursts.append((campaign_id, visitors))


def flush_buffer() -> None:
    # Tasks are taken first and sent last, so that a reward's task finds the visit in the stream.
    tasks = scheduling.pop_scheduled_tasks()
    burst_count = len(_bursts)  # Their visits are in the buffer by now, and so reach the stream first.
    while _unsent or _visits:
        if not _unsent:
            _unsent.extend(_pop_batch(_visits, visits.ENTRY_SIZE))
        redis_store.get_client().xadd(redis_store.VISIT_STREAM, visits.encode_stream_entry(_unsent))
        is_full = len(_unsent) == visits.ENTRY_SIZE
        _unsent.clear()
        if not is_full:
            break
    for _ in range(burst_count):
        redis_store.get_client().xadd(redis_store.VISIT_STREAM, bursts.encode_stream_entry(*_bursts[0]))
        _bursts.popleft()
    if _excluded_requests:
        redis_store.get_client().ping()  # HINCRBY is not idempotent, so check the connection first.
        for (campaign_id, reason), count in Counter(_pop_batch(_excluded_requests, MAX_BUFFERED_VISITS)).items():
            redis_store.get_client().hincrby(redis_store.EXCLUDED_REQUESTS, f"{campaign_id}:{reason}", count)
    scheduling.send_tasks(tasks)


def _pop_batch[T](queue: deque[T], max_size: int) -> list[T]:
    return [queue.popleft() for _ in range(min(len(queue), max_size))]
