"""Infer when each action was live from its visitors and their logged probabilities."""

import numpy as np

from learner.inference.cells import Cells
from learner.stats.arrays import Floats, safe_divide

DEFAULT_FLOOR = 0.01  # the share of traffic that is always spread evenly
MIN_MISSED_VISITORS = 6  # expected visitors at the floor weight whose absence indicates a pause


def estimate_live_shares(cells: Cells) -> Floats:
    """Return the share (period, action) of the visitors who arrived while the action was live."""
    count, inverse, square = (sums.sum(axis=1) for sums in (cells.count, cells.inverse, cells.inverse_square))
    traffic = count.sum(axis=1, keepdims=True)
    seen = count > 0
    max_gap = MIN_MISSED_VISITORS * seen.any(axis=0).sum() / DEFAULT_FLOOR

    # The visitors between the periods in which the action was last and next seen.
    cumulative_traffic = traffic.cumsum(axis=0)
    last_seen = np.maximum.accumulate(np.where(seen, cumulative_traffic, 0))
    next_seen = np.minimum.accumulate(np.where(seen, cumulative_traffic - traffic, cumulative_traffic[-1])[::-1])[::-1]
    # A new action gets an equal share, so the gap before its first visitor has a lower limit.
    limit = np.where(last_seen > 0, max_gap, max_gap * DEFAULT_FLOOR)
    has_sole_action = np.isclose(inverse.sum(axis=1, keepdims=True), traffic) & (traffic > 0)  # every p was 1
    live = seen | ((next_seen - last_seen < limit) & ~has_sole_action & seen.any(axis=0))

    # The sum of 1/p estimates the visitors who arrived while the action was live.
    is_partly_live = seen & (traffic - inverse > max_gap + 3 * np.sqrt(square))
    return np.where(is_partly_live, safe_divide(inverse, traffic), live)


def get_equal_split_weights(live: Floats) -> Floats:
    """Return the mean weights of an equal split, assuming that the live spans within a period are nested."""
    ordered = np.sort(live, axis=1)
    slices = np.diff(ordered, prepend=0) / np.arange(live.shape[1], 0, -1)
    weights = ((ordered[:, None, :] <= live[:, :, None]) * slices[:, None, :]).sum(axis=2)
    return safe_divide(weights, weights.sum(axis=1, keepdims=True))
