"""The error of the sales still expected, against a Kaplan–Meier estimate, when close rates and delays change.

Each funnel has 8,000 leads over a year and a few hundred deals. It is read at five cutoff dates.
"""

from typing import NamedTuple

import numpy as np

from benchmarks.sales.builders import build_daily_cohorts
from learner.sales import DAY, Funnel, Sales, sales_report
from learner.stats.arrays import Floats

DAYS, LEADS, WINDOW_DAYS = 360, 8000, 90
CUTOFF_DAYS = (210, 240, 270, 300, 330)
ACTIONS = tuple("ABC")
DELAY_SD = 1.3  # of the log delay


class Drift(NamedTuple):
    """Each pair holds the values before and after a transition that takes about four months."""

    close_rates: tuple[float, float]
    median_delay_days: tuple[float, float]
    lead_volumes: tuple[float, float] = (1, 1)


FAMILIES = {
    "nothing changes": Drift((0.06, 0.06), (18, 18)),
    "close rate doubles": Drift((0.04, 0.08), (18, 18)),
    "close rate halves": Drift((0.08, 0.04), (18, 18)),
    "delays shorten": Drift((0.06, 0.06), (40, 10)),
    "delays lengthen": Drift((0.06, 0.06), (10, 40)),
    "more leads close, and sooner": Drift((0.03, 0.1), (60, 10), (1, 3)),
}


def estimate_kaplan_meier(ages: Floats, delays: Floats) -> float:
    """Return the sales expected within the window from the open leads. `delays` is infinite for those."""
    durations = np.minimum(ages, delays)
    order = np.argsort(durations)
    is_sale = (delays <= np.minimum(ages, WINDOW_DAYS))[order]
    survival = np.cumprod(1 - is_sale / np.arange(len(order), 0, -1))
    return float((1 - survival[-1] / survival[~is_sale]).sum())


def measure_errors(family: str, seed: int) -> Floats:
    """Return rows of (relative error, Kaplan–Meier's relative error, whether the interval covers), one per cutoff."""
    drift, rng = FAMILIES[family], np.random.default_rng(seed)
    progress = 1 / (1 + np.exp((rng.uniform(150, 270) - np.arange(DAYS)) / 25))
    close_rate, median_delay, volume = (first * (last / first) ** progress for first, last in drift)
    day = rng.choice(DAYS, LEADS, p=volume / volume.sum())
    at, action = day + rng.random(LEADS), rng.integers(len(ACTIONS), size=LEADS)
    delay = np.where(rng.random(LEADS) < close_rate[day], rng.lognormal(np.log(median_delay[day]), DELAY_SD), np.inf)
    delay[delay > WINDOW_DAYS] = np.inf

    rows = []
    for cutoff in CUTOFF_DAYS:
        is_lead, sold = at < cutoff, np.flatnonzero(at + delay <= cutoff)
        leads = np.bincount((action * cutoff + day)[is_lead], minlength=len(ACTIONS) * cutoff)
        cohorts = build_daily_cohorts(*np.indices((len(ACTIONS), cutoff)).reshape(2, -1), 20 * leads, leads, 0 * leads)
        sales = Sales(action[sold], sold, at[sold] * DAY, delay[sold] * DAY, np.ones(len(sold)), sold < 0)
        forecast = sales_report(Funnel(ACTIONS, cohorts, sales, WINDOW_DAYS * DAY, cutoff * DAY)).expected_sales
        truth = max(np.isfinite(delay[is_lead]).sum() - len(sold), 1)
        baseline = estimate_kaplan_meier(cutoff - at[is_lead], delay[is_lead])
        rows.append([forecast.value / truth - 1, baseline / truth - 1, forecast.low <= truth <= forecast.high])
    return np.array(rows)
