"""Epsilon-greedy, with a decaying epsilon."""

from learner.histograms import Context
from learner.policies.decay import DECAY_ALGORITHMS, DecayingLearner
from learner.policies.parameters import ChoiceParameter, NumberParameter
from learner.stats.arrays import Floats, split_equally


class RandomGreedy(DecayingLearner):
    title = "Epsilon-greedy"
    parameters = {
        "random_selection_prob": NumberParameter(
            0.5, "Share of the traffic that is picked at random at first.", high=1
        ),
        "prob_reduction_algorithm": ChoiceParameter(
            "linear", "How that share falls with the rounds.", DECAY_ALGORITHMS
        ),
        "prob_reduction_constant": NumberParameter(
            1000, "The share is multiplied by this over the round, if less than 1."
        ),
        "min_prob": NumberParameter(0.02, "Share at which it stops falling.", high=1),
    }

    @property
    def epsilon(self) -> float:
        initial, minimum = self.settings["random_selection_prob"], self.settings["min_prob"]
        decay = self._get_decay_factor(
            self.settings["prob_reduction_algorithm"], self.settings["prob_reduction_constant"]
        )
        return float(max(initial * decay, min(minimum, initial)))

    def _compute_weights(self, context: Context) -> Floats:
        mean, untried = self._get_column("mean"), self._get_column("count") == 0
        greedy = split_equally(untried if untried.any() else mean == mean.max())
        return self.epsilon / len(mean) + (1 - self.epsilon) * greedy

    def _explain_weights(self) -> str:
        leader = self._get_top_action()
        return f"{self.epsilon:.0%} of the traffic is split equally. The rest goes to the leader, {leader}."
