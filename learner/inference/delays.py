"""Correction for right-censored conversions."""

import numpy as np

from learner.histograms import DELAY_BINS
from learner.stats.arrays import Floats

BIN_ENDS = 2.0 ** np.arange(DELAY_BINS)  # seconds at which each bin of the delay histogram ends
BIN_STARTS = np.append(0, BIN_ENDS[:-1])
ARRIVAL_OFFSETS = np.array([1, 3, 5, 7]) / 8  # quadrature points for the arrival time, as fractions of a period


def estimate_maturity(starts: Floats, ends: Floats, visitors: Floats, delays: Floats, now: float) -> Floats:
    """Return, for each period, the fraction of its eventual conversions that is expected by `now`.

    `delays` is right-censored, so each bin's conversions are divided by the visitors who are old enough to reach it.
    """
    if not delays.any():
        return np.ones(len(starts))
    ages = (now - starts)[:, None] - (np.minimum(ends, now) - starts)[:, None] * ARRIVAL_OFFSETS
    elapsed = np.clip((np.maximum(ages, 1)[..., None] - BIN_STARTS) / (BIN_ENDS - BIN_STARTS), 0, 1).mean(axis=1)
    # The lower bound on the exposure limits the weight of a single long delay.
    bin_rates = delays / np.maximum(visitors @ elapsed, visitors.sum() / 20)
    shares: Floats = elapsed @ bin_rates / bin_rates.sum()
    return np.maximum(shares, 1e-3)
