"""EXP3 (Auer, Cesa-Bianchi, Freund and Schapire 2002). It assumes rewards up to 1, so the largest counts as 1."""

import numpy as np

from learner.histograms import Context, Histograms
from learner.policies.base import Learner
from learner.policies.parameters import NumberParameter
from learner.stats.arrays import Floats, softmax


class ExponentialWeight(Learner):
    title = "Exponential weights (EXP3)"
    parameters = {
        "distr_constant": NumberParameter(0.1, "Share of the traffic that is spread evenly.", low=1e-6, high=1)
    }

    def _add_record(self, name: str) -> None:
        initial_gain = float(self._get_notes("gain").max(initial=0))
        super()._add_record(name)
        self.records[name].notes["gain"] = initial_gain  # With a gain of 0, its weight would never recover.

    def _compute_weights(self, context: Context) -> Floats:
        uniform_weight: float = self.settings["distr_constant"] / len(self.records)
        gains = self._get_notes("gain") / (self._get_column("peak").max() or 1.0)
        return uniform_weight + (1 - uniform_weight * len(self.records)) * softmax(uniform_weight * gains)

    def _observe_rewards(
        self, action: str, rewards: Floats, counts: Floats, context: Context, at: float | None
    ) -> None:
        if total_reward := float(counts @ rewards):
            self.records[action].notes["gain"] += total_reward / self.probabilities()[action]

    def _load_histograms(self, histograms: Histograms, now: float) -> None:
        """Set each gain to the sum of reward/p, plus the highest gain at the time the action was first served."""
        gains, first_served = {}, {}
        for name in self.records:
            rows = histograms.get_row_mask(name)
            gains[name] = histograms.reward * histograms.inverse * rows
            first_served[name] = histograms.start[rows].min(initial=np.inf)
        initial_gains: dict[str, float] = {}
        for name in sorted(first_served, key=first_served.__getitem__):
            before = histograms.start < first_served[name]
            initial_gains[name] = max(
                (initial_gain + gains[other] @ before for other, initial_gain in initial_gains.items()), default=0
            )
            self.records[name].notes["gain"] = float(initial_gains[name] + gains[name].sum())

    def _explain_weights(self) -> str:
        leader = self._get_top_action()
        share = self.settings["distr_constant"]
        return f"{share:.0%} of the traffic is split equally. The rest follows past rewards, led by {leader}."
