"""Let submits write between the transactions of a long job.

SQLite has no queue for its write lock: waiting writers poll, and would rarely find it free. So each writer holds a
shared file lock while it waits, and a long job checks that file before its next transaction.
"""

import fcntl
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import batched
from typing import Any

from django.db import OperationalError, connection

MAX_WAIT_SECONDS = 0.15  # SQLite's busy handler polls at least every 0.1 s.
MAX_TRANSACTION_SECONDS = 0.4
_BULK_PRAGMAS = (
    "temp_store=MEMORY",  # Otherwise each large INSERT writes its undo log to a file.
    "wal_autocheckpoint=6000",  # Pages. It is below that of other connections, so that no submit runs a checkpoint.
)
_BEGIN = "BEGIN IMMEDIATE"
_WRITE_STATEMENTS = (_BEGIN, "INSERT", "UPDATE", "DELETE")


def iterate_throttled_batches[T](items: Iterable[T], batch_size: int) -> Iterator[tuple[T, ...]]:
    """Yield batches of `batch_size` items, letting waiting writers take the SQLite write lock before each."""
    for batch in batched(items, batch_size, strict=False):
        wait_for_other_writers()
        yield batch


def iterate_transaction_groups[T](batches: Iterable[T], *, merges_batches: bool = True) -> Iterator[Iterator[T]]:
    """Yield groups of `batches`, each to be written in one transaction. Consume each group before the next.

    A commit writes every changed page, so few commits are much faster. A group ends as soon as another writer waits
    for the SQLite write lock. On PostgreSQL, where that is not known, and without `merges_batches`, a group is one
    batch.
    """
    remaining = iter(batches)

    def iterate_group(first: T) -> Iterator[T]:
        deadline = time.monotonic() + (MAX_TRANSACTION_SECONDS if merges_batches else 0)
        yield first
        while connection.vendor == "sqlite" and time.monotonic() < deadline and not _is_writer_waiting():
            try:
                yield next(remaining)
            except StopIteration:
                return

    for first in remaining:
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            with connection.cursor() as cursor:
                for pragma in _BULK_PRAGMAS:
                    cursor.execute(f"PRAGMA {pragma}")
        wait_for_other_writers()
        yield iterate_group(first)


def wait_for_other_writers() -> None:
    """Block until no connection is waiting for the SQLite write lock, or for at most MAX_WAIT_SECONDS."""
    deadline = time.monotonic() + MAX_WAIT_SECONDS
    while connection.vendor == "sqlite" and not connection.in_atomic_block and time.monotonic() < deadline:
        if not _is_writer_waiting():
            return
        time.sleep(0.001)


def _is_writer_waiting() -> bool:
    with _try_lock(fcntl.LOCK_EX) as is_acquired:
        return not is_acquired


def track_waiting_writers(connection: Any, **signal: Any) -> None:
    """Receiver of `connection_created`."""
    if connection.vendor == "sqlite" and _execute_as_waiting_writer not in connection.execute_wrappers:
        # First in the list, because Django pops its temporary wrappers from the end.
        connection.execute_wrappers.insert(0, _execute_as_waiting_writer)


def _execute_as_waiting_writer(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any) -> Any:
    if context["connection"].in_atomic_block or not sql.startswith(_WRITE_STATEMENTS):
        return execute(sql, params, many, context)
    with _try_lock(fcntl.LOCK_SH):
        if sql == _BEGIN:
            return _poll_for_lock(context["connection"], partial(execute, sql, params, many, context))
        return execute(sql, params, many, context)


def _poll_for_lock(database: Any, begin_transaction: Callable[[], Any]) -> Any:
    """Retry every millisecond. SQLite's busy handler backs off to 100 ms, long after the lock is free."""
    (timeout_ms,) = database.connection.execute("PRAGMA busy_timeout").fetchone()
    deadline = time.monotonic() + timeout_ms / 1000
    database.connection.execute("PRAGMA busy_timeout=1")
    try:
        while True:
            try:
                return begin_transaction()
            except OperationalError as error:
                if "locked" not in str(error) or time.monotonic() > deadline:
                    raise
    finally:
        database.connection.execute(f"PRAGMA busy_timeout={timeout_ms}")


@contextmanager
def _try_lock(operation: int) -> Iterator[bool]:
    """Yield whether the file lock was acquired. It never blocks, so a frozen process cannot stall the others."""
    is_acquired = False
    descriptor = os.open(f"{connection.settings_dict['NAME']}-writers.lock", os.O_CREAT | os.O_WRONLY, 0o600)
    try:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, operation | fcntl.LOCK_NB)
            is_acquired = True
        yield is_acquired
    finally:
        os.close(descriptor)
