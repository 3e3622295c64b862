"""Limit concurrent writes, so that requests blocked on a locked database cannot occupy every web thread.

A write that finds no free slot waits for one. If no write has succeeded for STALL_SECONDS, it fails at once.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import OperationalError

MAX_CONCURRENT_WRITES = settings.WEB_THREADS - 1
STALL_SECONDS = 2.0  # seconds in which writes have waited and none has succeeded

_slot_released = threading.Condition()
_used_slots = 0
_last_progress_at = 0.0


@contextmanager
def acquire_write_slot() -> Iterator[None]:
    global _used_slots, _last_progress_at
    with _slot_released:
        while _used_slots >= MAX_CONCURRENT_WRITES:
            if (left := _last_progress_at + STALL_SECONDS - time.monotonic()) <= 0:
                raise OperationalError("The database is not taking writes.")
            _slot_released.wait(left)
        if not _used_slots:
            _last_progress_at = time.monotonic()
        _used_slots += 1
    try:
        yield
        _last_progress_at = time.monotonic()
    finally:
        with _slot_released:
            _used_slots -= 1
            _slot_released.notify()
