"""The live actions' goal values under the posterior, and the expected loss of keeping only the leader."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from learner.inference.posterior import Posterior
from learner.inference.sufficient_statistics import OTHER_SEGMENT, Segment
from learner.stats.arrays import Floats
from learner.stats.gaussian import Gaussian

type Worth = Mapping[str, tuple[float, float]]  # action -> the mean and sd of the worth of one unit of its reward

MAX_EXPECTED_LOSS = 0.0085  # The recommendation is ready below this share of the best action's reward,
MIN_CONVERSIONS = 30  # once the campaign has this many conversions
MIN_ACTION_CONVERSIONS = 2  # and each ordinary action has had the visitors for this many.
MAX_PAIR_EXPECTED_LOSS = 0.0075  # With one rival, a large loss is likelier at the same expected loss.
MAX_COMBINATION_EXPECTED_LOSS = 0.006  # Interactions that the prior does not expect add to the true loss.
WORTH_MAIN_SHARE = 0.9  # of the variance of a combination's worth, the share due to its options


def get_max_expected_loss(action_count: int) -> float:
    return MAX_PAIR_EXPECTED_LOSS if action_count == 2 else MAX_EXPECTED_LOSS


class Decision:
    """Arrays have one entry per live action. A *log value* is a lift plus the log of the action's worth."""

    def __init__(self, posterior: Posterior, actions: Sequence[str], visitors: Floats, worth: Worth) -> None:
        self.posterior, self.actions, self.visitors = posterior, actions, visitors
        count, structure = len(actions), posterior.design.structure
        self.is_combination = structure.is_combination[:count]
        self.worth_mean, self.worth_sd = _get_worth_columns(worth, actions)
        positive_mean = np.maximum(self.worth_mean, max(1e-6 * self.worth_mean.max(), 1e-30))
        log_sd = np.sqrt(np.log1p(np.minimum(self.worth_sd / positive_mean, 100) ** 2))
        correlation = WORTH_MAIN_SHARE * structure.main_kernel[:count, :count] + (1 - WORTH_MAIN_SHARE) * np.eye(count)
        self.log_worth = Gaussian(np.log(positive_mean), correlation * np.outer(log_sd, log_sd))

        self.log_values = self.add_worth(self.get_lifts(None))
        self.ranking: list[int] = np.lexsort((-visitors, -self.log_values.mean.round(9))).tolist()
        self.leader = self.ranking[0]

        # The conversions that would determine the values as precisely as the leads and their worth do together.
        self.conversions = self.lead_conversions = float(posterior.evidence.observed.sum())
        if log_sd.all():
            free_count = min(structure.features.shape[1] + 1, count)  # Combinations share their information.
            self.conversions /= 1 + self.conversions / float(free_count * (log_sd**-2).mean())

    def get_lifts(self, segment: Segment | None) -> Gaussian:
        """Return the live actions' lifts in `segment`, or over all segments if it is None or has no context."""
        posterior, count = self.posterior, len(self.actions)
        if segment is None or (segment == OTHER_SEGMENT and segment not in posterior.segments):
            mean, covariance = posterior.get_overall_lifts()
        else:
            mean, covariance = posterior.get_segment_lifts(segment)
        return Gaussian(mean[:count], covariance[:count, :count])

    def add_worth(self, lifts: Gaussian) -> Gaussian:
        return Gaussian(lifts.mean + self.log_worth.mean, lifts.covariance + self.log_worth.covariance)

    @cached_property
    def samples(self) -> Floats:
        return self.log_values.get_samples()

    def get_expected_loss(self, action: int) -> float:
        """Return the expected loss of keeping only `action`, as a share of the best action's value."""
        return float(-np.expm1(self.samples[action] - self.samples.max(axis=0)).mean()) + 0.0

    @cached_property
    def expected_loss(self) -> float:
        return self.get_expected_loss(self.leader)

    @property
    def missing_visitors(self) -> float:
        """The visitors needed to reach `MIN_CONVERSIONS` and `MIN_ACTION_CONVERSIONS`."""
        scale = self.posterior.evidence.visitors_per_conversion
        by_action = np.maximum(MIN_ACTION_CONVERSIONS * scale - self.visitors, 0) @ ~self.is_combination
        return max((MIN_CONVERSIONS - self.conversions) * self.visitors_per_conversion, float(by_action))

    @property
    def visitors_per_conversion(self) -> float:
        ratio = self.lead_conversions / self.conversions if self.conversions else 1
        return self.posterior.evidence.visitors_per_conversion * ratio

    @property
    def max_expected_loss(self) -> float:
        return MAX_COMBINATION_EXPECTED_LOSS if self.is_combination.any() else get_max_expected_loss(len(self.actions))

    @cached_property
    def is_ready(self) -> bool:
        return len(self.actions) == 1 or (not self.missing_visitors and self.expected_loss < self.max_expected_loss)


def _get_worth_columns(worth: Worth, actions: Sequence[str]) -> Floats:
    """Return the means and the sds. An action that `worth` omits gets the average mean and the largest sd."""
    means, sds = np.array(list(worth.values()) or [(1.0, 0.0)]).T
    default = (means.mean(), math.hypot(sds.max(), means.std()))
    return np.array([worth.get(action, default) for action in actions]).T
