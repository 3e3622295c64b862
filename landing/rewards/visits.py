"""Ingestion: visits travel from the web processes to SQL through one Redis stream."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.db import connection, transaction
from redis.exceptions import ResponseError

from landing.core import bulk, redis_store, throttling
from landing.core.redis_store import VISIT_CONSUMER_GROUP, VISIT_STREAM
from landing.rewards import aggregates, bursts, periods, visit_tags
from landing.rewards.models import ConversionStep, Visit

ENTRY_SIZE = 250  # the maximum number of visits in one stream entry
ENTRIES_PER_BATCH = 800  # In a larger batch, more visits share a bin.
# The most visits and campaigns in one chunk, by database. On SQLite a submit waits for a chunk, so it must be short.
CHUNK_LIMITS = {"sqlite": (1000, 4), "postgresql": (20_000, 200)}
MIN_BACKLOG_SIZE = 1000  # visits
CLAIM_TIMEOUT_MS = 5000  # An entry that is pending for this long goes to another worker. Storing it twice is harmless.
_CONSUMER = "worker"  # Workers share the name, so that dead ones leave no consumer in the group.
_INSERTED_FIELDS = ("campaign", "revision", "action", "visitor", "segment", "probability", "at", "is_return")
_SKIP_DUPLICATES = "ON CONFLICT (visitor, action) DO NOTHING RETURNING action, visitor"


class VisitEvent(NamedTuple):
    campaign: int
    revision: int
    action: str
    visitor: str
    segment: str
    probability: float
    at: float
    # Stream entries of data format 1 end here.
    is_return: bool = False
    tags: str = ""  # from visit_tags.select_tags


def encode_stream_entry(events: Sequence[VisitEvent]) -> dict[Any, Any]:
    return {"visits": json.dumps(events, separators=(",", ":"))}


def drain_batch() -> int:
    """Move one batch from the stream into SQL, and return its number of entries."""
    redis: Any = redis_store.get_client()
    entries = _read_entries()
    if entries:
        events = [event for _, fields in entries if fields for event in json.loads(fields.get("visits", "[]"))]
        # A submit also waits for the commit, which grows with the transaction. Only a backlog needs long ones.
        is_backlog = len(events) >= MIN_BACKLOG_SIZE
        for group in throttling.iterate_transaction_groups(_split_into_chunks(events), merges_batches=is_backlog):
            with transaction.atomic():
                for chunk in group:
                    store_visits(chunk)
        for _, fields in entries:
            if fields and bursts.STREAM_FIELD in fields:
                bursts.retract_burst(fields[bursts.STREAM_FIELD])
        ids = [entry_id for entry_id, _ in entries]
        redis.pipeline().xack(VISIT_STREAM, VISIT_CONSUMER_GROUP, *ids).xdel(VISIT_STREAM, *ids).execute()
    return len(entries)


def _split_into_chunks(events: list[list[Any]]) -> Iterator[Sequence[list[Any]]]:
    """Group by campaign, so that each chunk changes few bins and locks few campaigns."""
    max_visit_count, max_campaign_count = CHUNK_LIMITS[connection.vendor]
    groups = [list(group) for _, group in groupby(sorted(events, key=itemgetter(0)), itemgetter(0))]
    for campaign_groups in batched(groups, max_campaign_count, strict=False):
        yield from batched(chain.from_iterable(campaign_groups), max_visit_count, strict=False)


def _read_entries() -> list[tuple[str, dict[str, str]]]:
    redis: Any = redis_store.get_client()
    consumer = (VISIT_CONSUMER_GROUP, _CONSUMER)
    try:
        if claimed := redis.xautoclaim(VISIT_STREAM, *consumer, CLAIM_TIMEOUT_MS, count=ENTRIES_PER_BATCH)[1]:
            return list(claimed)
    except ResponseError as error:
        if "NOGROUP" not in str(error):
            raise
        # Redis is new or was flushed. Errors are ignored, because another worker may create the group first.
        pipeline = redis.pipeline().xgroup_create(VISIT_STREAM, VISIT_CONSUMER_GROUP, id="0", mkstream=True)
        pipeline.execute(raise_on_error=False)
    reply = redis.xreadgroup(*consumer, {VISIT_STREAM: ">"}, count=ENTRIES_PER_BATCH)
    return list(reply[0][1]) if reply else []


def store_visits(events: Iterable[Sequence[Any]]) -> None:
    """Insert the visits that are new, and add them to the aggregates. Duplicates are skipped."""
    events = list(events)
    with aggregates.update_aggregates({event[0] for event in events}, urgent=False) as delta:
        limiters = {campaign: visit_tags.TagLimiter(campaign) for campaign in delta.zones}
        rows = []
        for event in events:
            if event[0] not in limiters:  # The campaign has been deleted.
                continue
            if len(event) < len(VisitEvent._fields):
                rows.append((*event, False, None, None, None))
            elif tags := event[8]:
                iso_date = periods.get_local_date(event[6], delta.zones[event[0]])
                rows.append((*event[:8], *limiters[event[0]].get_values(tags, iso_date)))
            else:
                rows.append((*event[:8], "", "", ""))

        inserted = bulk.insert_rows(Visit, (*_INSERTED_FIELDS, *visit_tags.NAMES), rows, _SKIP_DUPLICATES)
        if len(inserted) < len(rows):
            first_rows = {row[2:4]: row for row in reversed(rows)}
            rows = list(map(first_rows.__getitem__, inserted))
        arrived = ConversionStep.ARRIVED.value
        delta.add_visits(
            (campaign, at, action, segment, arrived, 0.0, probability, None, None, is_return, source, medium, name)
            for campaign, _, action, _, segment, probability, at, is_return, source, medium, name in rows
        )
