"""Locks and batch sizes for writing sales."""

import fcntl
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import batched
from pathlib import Path

from django.db import connection, transaction

from landing.core.throttling import iterate_throttled_batches
from landing.sales.models import SalesSyncState, Summary

BATCH_SIZE = 400  # rows in one transaction
NEW_LEAD_SECONDS = 3600  # shorter than any attribution window, so that such a lead is in no baseline


@contextmanager
def lock_sales(*, is_shared: bool = True) -> Iterator[set[int]]:
    """Open a transaction with `SalesSyncState` locked. Add to the set each campaign whose sales or leads changed.

    `is_shared` is False if only leads younger than NEW_LEAD_SECONDS changed, and no other campaign is affected.
    """
    with transaction.atomic():
        version = SalesSyncState.objects.select_for_update().get_or_create(pk=1)[0].version + 1
        campaign_ids: set[int] = set()
        yield campaign_ids
        SalesSyncState.objects.update(version=version, **({"shared_version": version} if is_shared else {}))
        Summary.objects.filter(pk__in=campaign_ids).update(changed_version=version)


def iterate_batches[T](items: Iterable[T]) -> Iterator[tuple[T, ...]]:
    return batched(items, BATCH_SIZE, strict=False)


def iterate_write_batches[T](items: Iterable[T]) -> Iterator[tuple[T, ...]]:
    return iterate_throttled_batches(items, BATCH_SIZE)


def is_locked(name: str) -> bool:
    with acquire_lock(name, wait=False) as is_acquired:
        return not is_acquired


@contextmanager
def acquire_lock(name: str, *, wait: bool) -> Iterator[bool]:
    """Yield whether the named lock was acquired. It spans transactions, and is released if the process dies."""
    if connection.vendor == "sqlite":
        with Path(f"{connection.settings_dict['NAME']}-{name}.lock").open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            except BlockingIOError:
                is_acquired = False
            else:
                is_acquired = True
            yield is_acquired
        return
    key = zlib.crc32(f"leadgen {name}".encode())
    with connection.cursor() as cursor:
        while True:  # Polls, because a blocking call would end at the database's lock timeout.
            cursor.execute("SELECT pg_try_advisory_lock(%s)", [key])
            if (is_acquired := cursor.fetchone()[0]) or not wait:
                break
            time.sleep(0.1)
        try:
            yield is_acquired
        finally:
            if is_acquired:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [key])
