"""UCB2 (Auer, Cesa-Bianchi and Fischer 2002): like UCB1, but an action is served for epochs that grow longer."""

import numpy as np

from learner.histograms import Context
from learner.policies.parameters import NumberParameter
from learner.policies.upper_confidence_bound_one import UpperConfidenceBoundOne
from learner.stats.arrays import Floats


class UpperConfidenceBoundTwo(UpperConfidenceBoundOne):
    title = "Upper confidence bound in epochs (UCB2)"
    parameters = {
        "alpha": NumberParameter(0.1, "Each epoch adds this share to an action's visitors.", low=1e-6, high=1)
    }

    def _get_margins(self, count: Floats) -> Floats:
        growth = 1 + self.settings["alpha"]
        epoch_start = np.ceil(growth ** np.floor(np.log(count) / np.log(growth) + 1e-9) - 1e-9)
        margins: Floats = np.sqrt(growth * np.log(np.e * count.sum() / epoch_start) / (2 * epoch_start))
        return margins

    def _compute_weights(self, context: Context) -> Floats:
        epoch_weights = self._get_epoch_weights()
        return epoch_weights if epoch_weights.any() else super()._compute_weights(context)

    def _get_sampling_weights(self, context: Context) -> Floats:
        if not self._get_epoch_weights().any():
            weights = super()._compute_weights(context)
            record = list(self.records.values())[self.rng.choice(len(weights), p=weights)]
            record.notes["epoch_end"] = self.rounds + max(1, round(self.settings["alpha"] * record.count))
        return self._get_epoch_weights()

    def _count_stable_rounds(self) -> int:
        return int(self._get_notes("epoch_end").max()) - self.rounds

    def _get_epoch_weights(self) -> Floats:
        """Return 1 for the action whose epoch is in progress, and 0 for the others."""
        return (self._get_notes("epoch_end") > self.rounds).astype(float)
