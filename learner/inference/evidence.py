"""Rescales the sufficient statistics to Poisson counts, so that one model serves any rate and any unit of reward."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from learner.inference.delays import estimate_maturity
from learner.inference.sufficient_statistics import SufficientStatistics
from learner.stats.arrays import Floats

STEP_CONVERSIONS = 8  # Periods are merged into steps of about this many conversions.
PSEUDO_CONVERSIONS = 8  # the strength of the shrinkage in `smooth_ratio`
NEIGHBOR_WEIGHT = 0.6  # of an adjacent step, in the initial estimate of a step's base rate
MAX_ITERATIONS = 8


@dataclass(frozen=True)
class Evidence:
    """Rewards in *conversions*: units scaled so that a count's variance equals its mean.

    A *cell* is one action in one segment, and its *lift* is the log of its mean reward over the segment's.
    `expected` and `observed` have the shape (time step, segment, action).
    """

    expected: Floats  # at the segment's mean reward
    observed: Floats
    times: Floats  # the start of each step
    rate: float  # the campaign's mean reward per visitor
    levels: Floats  # each segment's mean reward, over `rate`
    visitors_per_conversion: float
    pending: Floats  # for each action, the conversions still expected from its recent visitors

    @property
    def segment_traffic(self) -> Floats:
        """Each segment's mature visitors, over `visitors_per_conversion`."""
        return np.asarray(self.expected.sum(axis=(0, 2)) / self.levels)

    def slice_from(self, step: int) -> Evidence:
        return replace(self, expected=self.expected[step:], observed=self.observed[step:], times=self.times[step:])

    @cached_property
    def gaussian(self) -> tuple[Floats, Floats]:
        """Each observed lift's precision, and its *score*: the lift times that precision.

        This is the Poisson likelihood of the lift, expanded around an initial estimate of base rate × cell rate.
        """
        steps = np.arange(len(self.times))
        expected, observed = self.expected.reshape(len(steps), -1), self.observed.reshape(len(steps), -1)
        by_cell, by_step = observed.sum(axis=0), observed.sum(axis=1)
        cell_rates = smooth_ratio(by_cell, expected.sum(axis=0))
        smoother = NEIGHBOR_WEIGHT ** np.abs(steps[:, None] - steps)
        for _ in range(MAX_ITERATIONS):  # One iteration suffices unless the base rate has changed much.
            fitted = expected @ cell_rates
            local_rates = smooth_ratio(smoother @ by_step, smoother @ fitted)
            base_rates = smooth_ratio(by_step, fitted, local_rates, 4 * PSEUDO_CONVERSIONS)
            previous, cell_rates = cell_rates, smooth_ratio(by_cell, base_rates @ expected)
            if np.ptp(cell_rates / previous) < 0.1:
                break
        precision = expected * base_rates[:, None] * cell_rates
        score = observed - precision * (1 - np.log(base_rates)[:, None] - np.log(cell_rates))
        return precision.reshape(self.expected.shape), score.reshape(self.expected.shape)


def smooth_ratio(
    observed: Floats, expected: Floats, target: Floats | float = 1, strength: float = PSEUDO_CONVERSIONS
) -> Floats:
    """Return `observed / expected`, shrunk toward `target` by `strength` pseudo-conversions."""
    return (observed + strength * target) / (expected + strength)


def build_evidence(statistics: SufficientStatistics) -> Evidence | None:
    """Return None until a visitor has a positive reward."""
    visitors, rewards = np.maximum(statistics.sums[..., 0], 0), np.maximum(statistics.sums[..., 1], 0)
    by_period, starts = visitors.sum(axis=(1, 2)), np.array(statistics.starts)
    count, total, squares = statistics.sums.sum(axis=(0, 1)).T
    if total.sum() <= 1e-100 or squares.sum() <= 0 or count.sum() <= 0:
        return None
    maturity = estimate_maturity(starts, np.array(statistics.ends), by_period, statistics.delays, statistics.now)
    exposure = visitors * maturity[:, None, None]
    rate = float(total.sum() / exposure.sum())

    # One pseudo-visitor with a typical reward keeps the variance positive while all rewards are equal.
    sum_of_squares = np.maximum(squares - total**2 / np.maximum(count, 1), 0).sum() + (squares.sum() / total.sum()) ** 2
    scale = float(sum_of_squares / exposure.sum() / rate**2)

    # A power of two, counted from the campaign's start, so that the step boundaries are stable as the table grows.
    period_steps = (by_period.cumsum() - by_period) // 2 ** np.round(np.log2(STEP_CONVERSIONS * scale))
    first = np.flatnonzero(np.diff(period_steps, prepend=-1))
    expected, observed = np.add.reduceat(exposure, first) / scale, np.add.reduceat(rewards, first) / (rate * scale)

    levels = smooth_ratio(observed.sum(axis=(0, 2)), expected.sum(axis=(0, 2)))
    pending = (visitors - exposure).sum(axis=(0, 1)) / scale
    return Evidence(expected * levels[:, None], observed, starts[first], rate, levels, scale, pending)
