"""The variance of the base rate within a period, estimated from the shortest periods of the table."""

import numpy as np

from learner.inference.cells import Cells
from learner.stats.arrays import Floats, safe_divide
from learner.stats.time_units import DAY

# The prior squared coefficient of variation of the base rate: a sine wave from ×0.5 to ×1.5.
PRIOR_VARIANCE = 0.125


def estimate_base_rate_variance(cells: Cells) -> Floats:
    """Return, for each period, the squared coefficient of variation of the base rate over one day."""
    visitors = cells.count.sum(axis=(1, 2))
    conversions = cells.reward.sum(axis=(1, 2)) * cells.reward.sum() / cells.reward_square.sum()
    days = (cells.end - cells.start) / DAY
    recent = (days <= 0.25) & (visitors > 0)
    daily = PRIOR_VARIANCE
    if conversions[recent].any() and np.ptp(cells.start[recent]) >= DAY / 2:
        # The hourly variance beyond Poisson noise, shrunk toward the prior, plus one standard error.
        total, hours = conversions[recent].sum(), recent.sum() - 1
        expected = visitors[recent] * total / visitors[recent].sum()
        excess = max(((conversions[recent] - expected) ** 2 / expected).sum() - hours, 0) / total
        precision = total**2 / (2 * hours) + PRIOR_VARIANCE**-2
        daily = excess + (PRIOR_VARIANCE - excess) / PRIOR_VARIANCE**2 / precision + precision**-0.5

    # A jump within a merged day is visible only as a difference between adjacent periods.
    rates = safe_divide(conversions, visitors)
    noise = safe_divide(conversions + 1, visitors**2)
    steps = safe_divide(
        np.maximum(np.diff(rates) ** 2 - 4 * (noise[1:] + noise[:-1]), 0), (rates[1:] + rates[:-1]) ** 2 / 4
    )
    local = np.maximum(np.append(steps, 0), np.append(0, steps))
    long_variance = max(daily, PRIOR_VARIANCE)
    floor = np.where(days > 1.5, long_variance, daily)
    variances = np.maximum(floor, local)
    return np.asarray(variances)
