"""The unadjusted conversion rate of each action."""

import numpy as np

from learner.histograms import Histograms
from learner.stats.intervals import Interval, get_wilson_interval


def conversion_rates(histograms: Histograms) -> dict[str, Interval]:
    """Return each action's share of visitors with a reward; 0 with the interval [0, 1] if it has no visitors."""
    size = len(histograms.actions)
    visitors = np.bincount(histograms.action, histograms.count, size)
    converted = np.bincount(histograms.action, histograms.count * (histograms.reward > 0), size)
    return {
        name: get_wilson_interval(float(conversions), float(count))
        for name, conversions, count in zip(histograms.actions, converted, visitors, strict=True)
    }
