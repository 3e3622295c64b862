"""A confidence sequence for the ratio of two means: an interval that is valid at all looks together.

The likelihood averaged over a fixed prior, divided by the likelihood at the true ratio, is a martingale. By Ville's
inequality it ever reaches 1/alpha in at most alpha of campaigns, so the ratios that keep it lower form the interval.
"""

import math
from dataclasses import dataclass

import numpy as np

from learner.stats.arrays import Floats, Mask
from learner.stats.intervals import Interval

LOG_RATIOS = 0.05 * np.sinh(np.linspace(-6, 6, 601))  # fine near 0, and out to a ratio of 24,000
TIE_INDEX = len(LOG_RATIOS) // 2
# The prior's weight, center and spread on each side of a tie. It decides which lifts are detected soonest
# (those near 25%, then all others), and has no bearing on the bound of the error rate.
PRIOR_COMPONENTS = [(0.35, 0.24, 0.09), (0.15, 0, 0.25), (0.15, 0, 1.5)]
PRIOR_MASS = np.gradient(LOG_RATIOS) * sum(
    weight / spread * np.exp(-0.5 * ((np.abs(LOG_RATIOS) - center) / spread) ** 2)
    for weight, center, spread in PRIOR_COMPONENTS
)
LOG_PRIOR = np.log(PRIOR_MASS / PRIOR_MASS.sum())


@dataclass(frozen=True)
class Contrast:
    """The leader against a rival."""

    log_ratio: float
    information: float  # one over the variance of `log_ratio`
    log_likelihood: Floats  # at each of LOG_RATIOS
    alpha: float

    @classmethod
    def from_estimate(cls, log_ratio: float, variance: float, share: float, alpha: float) -> Contrast:
        """Use the likelihood of two Poisson counts with this estimate and variance, the first being `share` of both."""
        shift = LOG_RATIOS - log_ratio
        curve = (share * shift - np.log1p(share * np.expm1(shift))) / (share * (1 - share))
        return cls(float(log_ratio), 1 / variance, curve / variance, alpha)

    def is_significant(self) -> bool:
        return self.log_ratio > 0 and bool(self._get_rejection_mask(self.log_likelihood)[TIE_INDEX])

    def get_lift_interval(self) -> Interval:
        """Return the interval, rounded outward to the grid. Its low end is positive exactly if `is_significant`."""
        kept = np.flatnonzero(~self._get_rejection_mask(self.log_likelihood))
        low, high = LOG_RATIOS[np.clip([kept[0] - 1, kept[-1] + 1], 0, len(LOG_RATIOS) - 1)]
        low = low or LOG_RATIOS[TIE_INDEX + 1] / 100  # a tie is itself ruled out
        return Interval(*np.expm1([self.log_ratio, min(low, self.log_ratio), max(high, self.log_ratio)]).tolist())

    def get_missing_information(self) -> float:
        """Return the further information needed for significance if the estimate holds; infinite if impractical."""
        growth = np.geomspace(1.1, 1e5, 60)
        is_rejected = self._get_rejection_mask(growth[:, None] * self.log_likelihood)[:, TIE_INDEX] & (
            self.log_ratio > 0
        )
        return float(growth[is_rejected.argmax()] - 1) * self.information if is_rejected.any() else math.inf

    def _get_rejection_mask(self, log_likelihood: Floats) -> Mask:
        joint = log_likelihood + LOG_PRIOR
        peak = joint.max(axis=-1, keepdims=True)
        mixture = peak + np.log(np.exp(np.maximum(joint - peak, -50)).sum(axis=-1, keepdims=True))
        return np.asarray(log_likelihood < mixture + math.log(self.alpha))
