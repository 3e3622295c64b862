"""Strata: the visitors of one segment and time span, within which actions are compared."""

from dataclasses import dataclass

import numpy as np

from learner.inference.base_rate import estimate_base_rate_variance
from learner.inference.cells import Cells
from learner.stats.arrays import Floats, Ints, safe_divide
from learner.stats.time_units import DAY

# Periods are merged up to about this many conversions: a smaller stratum often has only one action.
STRATUM_CONVERSIONS = 16
# The fraction of the base rate's variance that confounds the mean of an action whose weight changed.
CONFOUNDED_FRACTION = 1 / 3


@dataclass(frozen=True)
class Strata:
    """The strata with a positive reward. `exposure` and `conversions` are scaled to Poisson counts."""

    period: Ints  # the first of each stratum
    segment: Ints
    count: Floats  # (stratum, action), like the next three
    reward: Floats
    exposure: Floats
    conversions: Floats
    dispersion: Floats  # of each action: the variance of one visitor's reward over its mean


def build_strata(cells: Cells, epoch: Ints | None = None, max_strata: float = np.inf) -> Strata:
    """Merge periods into at most about `max_strata` strata per segment. `cells` must have a positive total reward.

    `epoch` labels each period; no stratum spans two epochs.
    """
    periods, _, actions = cells.count.shape
    traffic = cells.count.sum(axis=2).T
    # A power of two, so that the boundaries are stable between calls.
    size = 2 ** np.round(np.log2(traffic.sum() * max(STRATUM_CONVERSIONS / cells.conversions, 1 / max_strata)))
    is_first = np.diff((traffic.cumsum(axis=1) - traffic) // size, prepend=-1) > 0
    if epoch is not None:
        is_first[:, 1:] |= np.diff(epoch) > 0
    first = np.flatnonzero(is_first)
    last = np.append(first[1:], is_first.size) - 1
    sums = np.stack([cells.count, cells.inverse, cells.inverse_square, cells.reward, cells.reward_inverse])
    sums = np.add.reduceat(sums.swapaxes(1, 2).reshape(len(sums), -1, actions), first, axis=1)
    has_reward = sums[3].any(axis=1)
    count, inverse, inverse_square, reward, reward_inverse = sums[:, has_reward]
    segment, period = np.divmod(first[has_reward], periods)
    last = last[has_reward] % periods
    days = np.clip((cells.end[last] - cells.start[period]) / DAY, 1 / 24, 1)

    # The plain mean is biased if the weight was correlated with the base rate. The mean weighted by 1/p has
    # no such bias, but is noisy. Each cell takes the blend of the two with the least expected squared error, and
    # counts for as many visitors as would give that error. All errors are in units of the plain mean's variance.
    dispersion = _estimate_dispersion(cells)
    base_rate_variance = (
        CONFOUNDED_FRACTION
        * (estimate_base_rate_variance(cells)[last] * days)[:, None]
        * count
        * cells.reward.sum()
        / cells.count.sum()
        / dispersion
    )
    noise = np.maximum(safe_divide(count * inverse_square, inverse**2) - 1, 0)
    bias = base_rate_variance * np.minimum(noise, 1)
    ipw_share = safe_divide(bias, bias + noise)
    mean = (1 - ipw_share) * safe_divide(reward, count) + ipw_share * safe_divide(reward_inverse, inverse)
    # Weighting cannot correct for the time in which an action was not served.
    absent = np.maximum(1 - inverse / count.sum(axis=1, keepdims=True), 0)
    exposure = count / (1 + ipw_share * noise + base_rate_variance * absent) / dispersion
    return Strata(period, segment, count, reward, exposure, exposure * mean, dispersion)


def _estimate_dispersion(cells: Cells) -> Floats:
    count, reward, square = (sums.sum(axis=(0, 1)) for sums in (cells.count, cells.reward, cells.reward_square))
    # One pseudo-visitor with no reward keeps the variance positive when all rewards are equal.
    action_dispersion = safe_divide(square, reward) - reward / (count + 1)
    pooled = square.sum() / reward.sum() - reward.sum() / (count.sum() + 1)
    # A small sample tends to miss the largest rewards, so the pooled value is a lower bound.
    return np.asarray(np.maximum(action_dispersion, pooled))
