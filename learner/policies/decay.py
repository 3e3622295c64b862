"""Base class of the policies whose exploration decays with the round count."""

import math

from learner.policies.base import Learner

DECAY_ALGORITHMS = ("linear", "logLinear", "none")


class DecayingLearner(Learner):
    def _get_decay_factor(self, algorithm: str, constant: float = 1) -> float:
        """Return the factor by which a parameter's initial value is multiplied in the next round."""
        rounds = max(self.rounds, float(self._get_column("count").sum())) + 1  # Each reward implies a round.
        if algorithm == "none":
            return 1
        return min(1, constant * (1 + math.log(rounds) if algorithm == "logLinear" else 1) / rounds)

    def _count_stable_rounds(self) -> int:
        # The decayed parameter changes by less than 1% within this many rounds.
        return max(1, self.rounds // 100)
