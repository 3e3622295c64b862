"""UCB1 (Auer, Cesa-Bianchi and Fischer 2002). It assumes rewards up to 1, so its margin is scaled by the largest."""

import numpy as np

from learner.histograms import Context
from learner.policies.base import Estimate, Learner
from learner.stats.arrays import Floats, split_equally


class UpperConfidenceBoundOne(Learner):
    title = "Upper confidence bound (UCB1)"

    def estimates(self, context: Context | None = None) -> dict[str, Estimate]:
        return {
            name: Estimate(record.mean, upper if record.count else None)
            for (name, record), upper in zip(self.records.items(), self._get_upper_bounds().tolist(), strict=True)
        }

    def _get_margins(self, count: Floats) -> Floats:
        margins: Floats = np.sqrt(2 * np.log(count.sum()) / count)
        return margins

    def _get_upper_bounds(self) -> Floats:
        count, max_reward = self._get_column("count"), self._get_column("peak").max() or 1.0
        return np.where(
            count > 0, self._get_column("mean") + max_reward * self._get_margins(np.maximum(count, 1)), np.inf
        )

    def _compute_weights(self, context: Context) -> Floats:
        upper_bounds = self._get_upper_bounds()
        return split_equally(upper_bounds == upper_bounds.max())

    def _explain_weights(self) -> str:
        leader = self._get_top_action()
        return f"{leader} has the highest upper bound: its rate plus a margin that shrinks with visitors."
