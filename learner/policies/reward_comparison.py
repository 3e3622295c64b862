"""Reinforcement comparison (Sutton and Barto): an action's preference rises with its reward above a moving average."""

from learner.histograms import Context
from learner.policies.parameters import NumberParameter
from learner.policies.sequential import SequentialLearner
from learner.stats.arrays import Floats, softmax


class RewardComparison(SequentialLearner):
    title = "Reinforcement comparison"
    parameters = {
        "preference_change_rate": NumberParameter(
            0.05, "Preference gained for each unit of reward above the reference."
        ),
        "reference_reward_change_rate": NumberParameter(
            0.001, "Share of the way the reference moves to each reward.", high=1
        ),
        "initial_reference_reward": NumberParameter(0.05, "The reference before any reward."),
    }

    def _compute_weights(self, context: Context) -> Floats:
        return softmax(self._get_notes("preference"))

    def _apply_step(self, visitors: Floats, reward_sums: Floats) -> None:
        rate, count = self.settings["reference_reward_change_rate"], float(visitors.sum())
        reference = self.notes.get("reference", self.settings["initial_reference_reward"])
        difference, step_size = float(reward_sums.sum()) / count - reference, 1 - (1 - rate) ** count
        # The reference is updated once per visitor, so its average over the batch is a geometric series.
        average = reference + difference * (1 - step_size / (rate * count) if rate > 1e-12 else 0)
        for action, advantage in zip(self.records, (reward_sums - visitors * average).tolist(), strict=True):
            self._update_preference(action, advantage)
        self.notes["reference"] = reference + step_size * difference

    def _revise_reward(
        self, action: str, rewards: Floats, context: Context, at: float | None, delay: float | None
    ) -> None:
        gain = float(rewards[1] - rewards[0])
        self._update_preference(action, gain)
        self.notes["reference"] = self.notes.get("reference", 0) + self.settings["reference_reward_change_rate"] * gain

    def _update_preference(self, action: str, advantage: float) -> None:
        notes = self.records[action].notes
        notes["preference"] = notes.get("preference", 0) + self.settings["preference_change_rate"] * advantage

    def _explain_weights(self) -> str:
        leader = self._get_top_action()
        return f"A variant gains traffic whenever it beats the recent average. {leader} has gained most."
