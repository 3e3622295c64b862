"""Judges whether traffic or leads have stopped. Each array has one count per local hour, oldest first.

benchmarks/alerts.py measures what these thresholds give.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Counts = NDArray[np.int64]

DAY_HOURS, WEEK_HOURS = 24, 168
BASELINE_WEEKS = 4
MAX_WINDOW_HOURS = 96
MIN_WINDOW_HOURS = 2
MIN_EXPECTED_VISITORS = 40
STOPPED_SHARE = 0.05  # of the expected visitors; direct visits go on when the ads stop
RESUMED_SHARE, MIN_RESUMED_VISITORS = 0.4, 10
MIN_EXPECTED_LEADS = 10  # A Poisson count with this mean is 0 once in 22,000 times.
DEFAULT_LEAD_RATE = 0.01  # for a campaign that has had no lead


class Shortfall(NamedTuple):
    hours: int
    visitors: int
    expected: float  # visitors or leads


def estimate_usual_visitors(visitors: Counts, hour_count: int) -> NDArray[np.float64]:
    """Return the usual count of each of the last `hour_count` hours, newest first, or 0 without a week of history."""
    usual = np.zeros(hour_count)
    history = visitors[::-1]
    week_count = min((len(history) - MAX_WINDOW_HOURS) // WEEK_HOURS, BASELINE_WEEKS)
    if week_count >= 2:
        weeks = np.array([history[week * WEEK_HOURS :][:hour_count] for week in range(1, week_count + 1)])
        return np.asarray(np.sort(weeks, axis=0)[(week_count - 1) // 2], dtype=np.float64)  # the lower median
    # One week alone may hold a newsletter's spike, so it is capped by the median of its days.
    if (count := min(len(history) - WEEK_HOURS, hour_count)) > 0:
        days = np.array([history[day * DAY_HOURS :][:count] for day in range(1, 8)])
        usual[:count] = np.minimum(days[-1], np.median(days, axis=0))
    return usual


def find_traffic_shortfall(visitors: Counts, max_hours: int = MAX_WINDOW_HOURS) -> Shortfall | None:
    """Return the shortest recent window of at most `max_hours` in which traffic has stopped."""
    observed, expected = _sum_windows(visitors, max_hours)
    is_stopped = (expected >= MIN_EXPECTED_VISITORS) & (observed <= STOPPED_SHARE * expected)
    is_stopped[: MIN_WINDOW_HOURS - 1] = False
    if not is_stopped.any():
        return None
    index = int(is_stopped.argmax())
    return (
        None
        if has_traffic_resumed(visitors, index + 1)
        else Shortfall(index + 1, int(observed[index]), expected[index])
    )


def has_traffic_resumed(visitors: Counts, max_hours: int) -> bool:
    observed, expected = _sum_windows(visitors, max_hours)
    is_usual = (observed >= MIN_RESUMED_VISITORS) & (observed >= RESUMED_SHARE * expected)
    # Where no visitors are expected, as at night, a trickle proves nothing.
    return bool((is_usual & ((expected >= MIN_RESUMED_VISITORS) | (observed >= MIN_EXPECTED_VISITORS))).any())


def find_lead_shortfall(visitors: Counts, leads: Counts, hours_since_lead: int) -> Shortfall | None:
    """Judge the last `hours_since_lead` hours, which had no lead, by the conversion rate of the weeks before them."""
    split = max(len(visitors) - hours_since_lead, 0)
    baseline = slice(max(split - BASELINE_WEEKS * WEEK_HOURS, 0), split)
    lead_count, visitor_count = int(leads[baseline].sum()), int(visitors[baseline].sum())
    # The lower end of the rate, since a few early leads may have been luck.
    rate = lead_count / visitor_count / (1 + 2 / math.sqrt(lead_count)) if lead_count else DEFAULT_LEAD_RATE
    recent = visitors[split:]
    # A surge is often traffic of another kind, so an hour counts for no more than a busy hour of the baseline.
    busy_hour = max(np.quantile(visitors[baseline], 0.95), MIN_RESUMED_VISITORS) if visitor_count else math.inf
    expected = rate * float(np.minimum(recent, busy_hour).sum())
    return Shortfall(len(recent), int(recent.sum()), expected) if expected >= MIN_EXPECTED_LEADS else None


def _sum_windows(visitors: Counts, max_hours: int) -> tuple[Counts, NDArray[np.float64]]:
    """Return the observed and the usual visitors of the last 1, 2, … `max_hours` hours."""
    hour_count = max(min(max_hours, MAX_WINDOW_HOURS, len(visitors)), 0)
    return visitors[::-1][:hour_count].cumsum(), estimate_usual_visitors(visitors, hour_count).cumsum()
