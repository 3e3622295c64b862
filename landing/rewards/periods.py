"""The periods in which visits are aggregated.

Every visit is counted at each span, and the short spans expire. A reader takes recent time from the short spans and
older time from the long ones, so a campaign of any age has at most about 180 periods to read.
"""

from datetime import date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

lazy import numpy as np

lazy from learner.stats.arrays import Ints

FIVE_MINUTES, HOUR, DAY = 300, 3600, 86_400
MONTH, YEAR = 30 * DAY, 360 * DAY
SPANS = (FIVE_MINUTES, HOUR, DAY, MONTH, YEAR)  # Each is a multiple of the previous one.
_MIN_LOOKBACK_SECONDS = (HOUR, DAY, 60 * DAY, YEAR)  # for each span but the longest


def get_local_date(at: float, zone: ZoneInfo) -> str:
    """Return the ISO date of the Unix time `at`."""
    return _get_period_date(at // FIVE_MINUTES, zone)


@lru_cache(maxsize=4096)
def _get_period_date(period_index: float, zone: ZoneInfo) -> str:
    return datetime.fromtimestamp(period_index * FIVE_MINUTES, zone).date().isoformat()


def get_local_days(seconds: Ints, zone: ZoneInfo) -> Ints:
    """Return the local date of each Unix time as days since 1970, with one time zone conversion for each day."""
    first, last = (date.fromisoformat(get_local_date(int(at), zone)) for at in (seconds.min(), seconds.max()))
    dates = (first + timedelta(offset + 1) for offset in range((last - first).days))
    midnights = np.array([datetime.combine(day, time(), zone).timestamp() for day in dates], np.int64)
    return (first - date(1970, 1, 1)).days + np.searchsorted(midnights, seconds, "right")


def get_horizons(now: float) -> dict[int, int]:
    """Return, for each span, the start of the oldest period that is read."""
    pairs = zip(_MIN_LOOKBACK_SECONDS, SPANS[1:], strict=True)
    starts = [int(now - lookback) // longer_span * longer_span for lookback, longer_span in pairs]
    return dict(zip(SPANS, [*starts, 0], strict=True))


def get_read_windows(now: float) -> dict[int, range]:
    """Return, for each span, the period starts that are read. The windows partition all time."""
    starts = list(get_horizons(now).values())
    return {span: range(low, high) for span, low, high in zip(SPANS, starts, [2**62, *starts], strict=False)}


def get_retention_starts(now: float) -> dict[int, int]:
    """Return, for each span, the oldest start that is stored. The extra hour allows for clock skew between machines."""
    return get_horizons(now - HOUR)


def find_shortest_period_starts(seconds: Ints, retention_starts: dict[int, int]) -> Ints:
    """Return, for each Unix time, the start of the shortest stored period. It lies in the same periods."""
    starts = seconds.copy()
    for span in reversed(SPANS):
        np.copyto(starts, seconds - seconds % span, where=seconds >= retention_starts[span])
    return starts
