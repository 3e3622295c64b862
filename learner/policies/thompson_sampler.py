"""Thompson sampling: serve each action as often as it is likely to be the best."""

import numpy as np

from learner.histograms import Context
from learner.policies.base import Learner
from learner.stats.arrays import Floats
from learner.stats.gaussian import get_normal_quantiles

QUANTILE_COUNT = 200
# Each posterior is represented by evenly spaced quantiles, so the weights are deterministic.
QUANTILES = get_normal_quantiles(QUANTILE_COUNT)


class ThompsonSampler(Learner):
    title = "Thompson sampling"

    def _get_samples(self, mean: Floats, sd: Floats) -> Floats:
        return np.asarray(mean[:, None] + sd[:, None] * QUANTILES)

    def _compute_weights(self, context: Context) -> Floats:
        # Pseudo-observations at 0 and `max_reward` give the moments of a Beta(1, 1) posterior for 0/1 rewards.
        max_reward = self._get_column("peak").max() or 1.0
        count = self._get_column("count") + 2
        mean = (self._get_column("total") / max_reward + 1) / count
        variance = (self._get_column("squares") / max_reward / max_reward + 1) / count - mean**2
        samples = self._get_samples(mean, np.sqrt(np.maximum(variance, 1e-18) / (count + 1)))
        ranks = np.array([row.searchsorted(samples, "left") + row.searchsorted(samples, "right") for row in samples])
        win_probabilities = ranks / (2 * QUANTILE_COUNT)  # (rival, action, sample); a tie counts as half
        win_probabilities[np.diag_indices(len(samples))] = 1
        wins: Floats = win_probabilities.prod(axis=0).sum(axis=1)
        return wins / float(wins.sum())

    def _explain_weights(self) -> str:
        leader = self._get_top_action()
        return f"Each variant is served as often as it is likely to be the best. {leader} is the likeliest."
