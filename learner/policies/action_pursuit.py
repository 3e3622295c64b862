"""Pursuit (Sutton and Barto): after each reward, the weights move a little toward the action with the best mean."""

from learner.histograms import Context
from learner.policies.parameters import NumberParameter
from learner.policies.sequential import SequentialLearner
from learner.stats.arrays import Floats, split_equally


class ActionPursuit(SequentialLearner):
    title = "Action pursuit"
    parameters = {
        "pursuit_learning_rate": NumberParameter(0.001, "Share of the way that the weights move at each step.", high=1)
    }

    def _compute_weights(self, context: Context) -> Floats:
        weights = self._get_notes("weight", 1 / len(self.records)) + 1e-300
        return weights / float(weights.sum())

    def _apply_step(self, visitors: Floats, reward_sums: Floats) -> None:
        count = self._get_column("count") + visitors
        if count.all():  # No action is pursued until all have been tried.
            mean = (self._get_column("total") + reward_sums) / count
            retention = (1 - self.settings["pursuit_learning_rate"]) ** visitors.sum()
            weights = retention * self._compute_weights({}) + (1 - retention) * split_equally(mean == mean.max())
            for record, weight in zip(self.records.values(), weights.tolist(), strict=True):
                record.notes["weight"] = weight

    def _revise_reward(
        self, action: str, rewards: Floats, context: Context, at: float | None, delay: float | None
    ) -> None:
        """Apply no step: the visitor's step is done, and the corrected mean affects the later ones."""

    def _explain_weights(self) -> str:
        leader = self._get_top_action()
        return f"Traffic moves steadily toward the variant with the best rate. {leader} has the most now."
