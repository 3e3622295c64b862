"""A plain A/B test."""

import numpy as np

from learner.histograms import Context
from learner.policies.base import Learner
from learner.stats.arrays import Floats


class EqualSplit(Learner):
    title = "Equal split (a plain A/B test)"
    is_equal_split = True

    def _compute_weights(self, context: Context) -> Floats:
        return np.full(len(self.records), 1 / len(self.records))

    def _explain_weights(self) -> str:
        return "Traffic is split equally, whatever the results."
