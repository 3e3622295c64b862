"""Optimistic Thompson sampling (May et al. 2012): a draw is never below the action's mean."""

import numpy as np

from learner.policies.thompson_sampler import ThompsonSampler
from learner.stats.arrays import Floats


class OptimisticThompsonSampler(ThompsonSampler):
    title = "Optimistic Thompson sampling"

    def _get_samples(self, mean: Floats, sd: Floats) -> Floats:
        return np.maximum(super()._get_samples(mean, sd), mean[:, None])

    def _explain_weights(self) -> str:
        return f"{super()._explain_weights()} Uncertain variants get the benefit of the doubt."
