"""Conversions gained over an equal split."""

import numpy as np

from learner.histograms import Histograms
from learner.inference.cells import aggregate_cells
from learner.inference.liveness import estimate_live_shares, get_equal_split_weights
from learner.inference.posterior_samples import get_credible_interval, sample_mean_rewards
from learner.stats.intervals import Interval

SAMPLE_COUNT = 400


def gain_over_equal_split(histograms: Histograms) -> Interval:
    """Estimate the conversions gained over an equal split of the actions live in each period."""
    cells = aggregate_cells(histograms, (histograms.reward > 0).astype(float))
    if not cells.reward.any():
        return Interval(0.0, 0.0, 0.0)
    equal = cells.count.sum(axis=2, keepdims=True) * get_equal_split_weights(estimate_live_shares(cells))[:, None, :]
    return get_credible_interval(
        sample_mean_rewards(cells, SAMPLE_COUNT, np.random.default_rng(0)).get_total_reward(cells.count - equal)
    )
