"""Boltzmann exploration: an action's weight grows exponentially with its mean reward."""

import numpy as np

from learner.histograms import Context
from learner.policies.decay import DECAY_ALGORITHMS, DecayingLearner
from learner.policies.parameters import ChoiceParameter, NumberParameter
from learner.stats.arrays import Floats, softmax


class SoftMax(DecayingLearner):
    title = "Softmax (Boltzmann exploration)"
    parameters = {
        "temp_constant": NumberParameter(100, "The first temperature, in the rewards' unit.", low=1e-9),
        "min_temp_constant": NumberParameter(0.01, "Temperature at which it stops falling.", low=1e-9),
        "temp_reduction_algorithm": ChoiceParameter(
            "linear", "How the temperature falls with the rounds.", DECAY_ALGORITHMS
        ),
    }

    @property
    def temperature(self) -> float:
        initial, minimum = self.settings["temp_constant"], self.settings["min_temp_constant"]
        return float(
            max(initial * self._get_decay_factor(self.settings["temp_reduction_algorithm"]), min(minimum, initial))
        )

    def _compute_weights(self, context: Context) -> Floats:
        mean = self._get_column("mean")
        # An untried action gets the highest mean: with a mean of 0 it might never be chosen.
        return softmax(np.where(self._get_column("count") == 0, mean.max(), mean) / self.temperature)

    def _explain_weights(self) -> str:
        leader = self._get_top_action()
        return f"Variants that earn more per visitor get more traffic, ever more sharply. {leader} leads."
