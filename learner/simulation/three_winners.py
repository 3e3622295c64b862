"""A scenario in which page A brings the most leads, B the most last-touch sales, and C the most extra sales.

To play it in compressed time, divide `WINDOW` and every delay by the same factor. The window matters: sales that
would have happened anyway are discounted at their pace over it. Warm visitors must be known contacts before they
arrive, with `WARM_CONTACTS` of them having bought at the rate `BASELINE_PURCHASE_RATES[WARM]` earlier.
"""

from dataclasses import dataclass

import numpy as np

from learner.stats.arrays import Floats, Ints, Mask
from learner.stats.time_units import DAY

PAGES = ("A", "B", "C")
COLD, WARM = 0, 1
WARM_SHARE = 0.10
WARM_CONTACTS = 5_000
BASELINE_PURCHASE_RATES = np.array([0.005, 0.20])  # (cold, warm): purchase probability in the window with no page
SUBMIT_RATES = np.array([[0.12, 0.10], [0.02, 0.50], [0.05, 0.10]])  # by page, then cold and warm
PURCHASE_LIFTS = np.array([[0.02, 0.02], [0.05, 0.02], [0.12, 0.02]])  # added to it by a submit
WINDOW = 30 * DAY
MEDIAN_DELAY = 3 * DAY  # of a sale that the page caused; the others fall evenly over the window
DELAY_SPREAD = 0.8  # the standard deviation of its log
MEDIAN_AMOUNT = 1_000.0
AMOUNT_SPREAD = 0.5


@dataclass(frozen=True)
class Visitors:
    """Each visitor's potential outcomes on every page, sampled before the assignment."""

    warm: Mask
    submits: Mask  # visitors by pages
    delay: Floats  # visitors by pages: seconds from the visit to the sale, infinite with no sale
    amount: Floats


def draw_visitors(count: int, rng: np.random.Generator) -> Visitors:
    warm = rng.random(count) < WARM_SHARE
    visitor_type: Ints = warm.astype(np.int64)
    submits = rng.random((count, 1)) < SUBMIT_RATES.T[visitor_type]
    excess = rng.random((count, 1)) - BASELINE_PURCHASE_RATES[visitor_type, None]
    caused_delay = np.minimum(rng.lognormal(np.log(MEDIAN_DELAY), DELAY_SPREAD, (count, 1)), WINDOW)
    delay = np.where(submits & (excess < PURCHASE_LIFTS.T[visitor_type]), caused_delay, np.inf)
    delay = np.where(excess < 0, rng.uniform(0, WINDOW, (count, 1)), delay)
    return Visitors(warm, submits, delay, rng.lognormal(np.log(MEDIAN_AMOUNT), AMOUNT_SPREAD, count).round(2))


def get_true_rates() -> dict[str, Floats]:
    """Return each page's leads, last-touch sales and extra sales per visitor."""
    leads = SUBMIT_RATES * [1 - WARM_SHARE, WARM_SHARE]
    return {
        "leads": leads.sum(axis=1),
        "last_touch": (leads * (PURCHASE_LIFTS + BASELINE_PURCHASE_RATES)).sum(axis=1),
        "extra": (leads * PURCHASE_LIFTS).sum(axis=1),
    }
