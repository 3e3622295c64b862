"""The current time, without forward steps of the system clock that may be corrected again.

A time that is too late does lasting harm: rows expire, and new rows get timestamps that no date range includes. So a
forward step is ignored until it has lasted CONFIRMATION_SECONDS. A backward step is followed at once.
"""

import time
from datetime import UTC, datetime

CONFIRMATION_SECONDS = 600
TOLERANCE_SECONDS = 30  # A smaller step is an ordinary correction.

_ELAPSED_CLOCK = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)  # Both count a suspend, on Linux and macOS.


def get_elapsed_seconds() -> float:
    return time.clock_gettime(_ELAPSED_CLOCK)


class StepFilter:
    """Tracks the offset between the system clock and the elapsed-time clock, which changes only in a step."""

    def __init__(self, system_time: float, elapsed: float) -> None:
        self._confirmed_offset = self._latest_offset = system_time - elapsed
        self._latest_since = elapsed

    def filter_time(self, system_time: float, elapsed: float) -> float:
        offset = system_time - elapsed
        if abs(offset - self._latest_offset) > TOLERANCE_SECONDS:
            self._latest_since, self._latest_offset = elapsed, offset
        elif elapsed - self._latest_since >= CONFIRMATION_SECONDS:
            self._confirmed_offset = offset
        if offset - self._confirmed_offset > TOLERANCE_SECONDS:
            return elapsed + self._confirmed_offset
        return system_time


_step_filter = StepFilter(time.time(), get_elapsed_seconds())


def get_timestamp() -> float:
    """Use it instead of `time.time()` for what is stored, or compared with what is stored."""
    return _step_filter.filter_time(time.time(), time.clock_gettime(_ELAPSED_CLOCK))


def get_datetime() -> datetime:
    """Use it instead of `timezone.now()` in the same cases."""
    return datetime.fromtimestamp(get_timestamp(), UTC)


def is_system_clock_ahead() -> bool:
    return time.time() - get_timestamp() > TOLERANCE_SECONDS
