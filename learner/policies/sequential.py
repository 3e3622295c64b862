"""Base class of the policies that update after each reward, and so depend on the order of the rewards."""

from abc import abstractmethod

import numpy as np

from learner.histograms import Context, Histograms
from learner.policies.base import ActionRecord, Learner
from learner.stats.arrays import Floats

REPLAY_ROUNDS = 40


class SequentialLearner(Learner):
    @abstractmethod
    def _apply_step(self, visitors: Floats, reward_sums: Floats) -> None:
        """Update from one concurrent batch per action, before the batch is added to the records."""

    def _observe_rewards(
        self, action: str, rewards: Floats, counts: Floats, context: Context, at: float | None
    ) -> None:
        indicator = np.array([name == action for name in self.records], dtype=float)
        self._apply_step(indicator * len(rewards), indicator * rewards.sum())

    def _load_histograms(self, histograms: Histograms, now: float) -> None:
        """Replay `histograms` chronologically, in `REPLAY_ROUNDS` rounds of equal visitor count."""
        totals = self.records
        self.records = {name: ActionRecord(peak=record.peak) for name, record in totals.items()}
        period = np.unique(histograms.start, return_inverse=True)[1]
        cumulative_visitors = np.append(0, np.bincount(period, histograms.count).cumsum())
        round_edges = np.linspace(0, cumulative_visitors[-1], REPLAY_ROUNDS + 1)
        rounds = []
        for name in self.records:
            counts = histograms.count * histograms.get_row_mask(name)
            sums = [np.append(0, np.bincount(period, part).cumsum()) for part in (counts, counts * histograms.reward)]
            rounds.append(np.diff([np.interp(round_edges, cumulative_visitors, part) for part in sums]))
        for visitors, reward_sums in np.transpose(rounds):
            if visitors.sum() > 1e-9:
                self._apply_step(visitors, reward_sums)
                for record, count, total in zip(self.records.values(), visitors, reward_sums, strict=True):
                    record.count, record.total = record.count + count, record.total + total
        for name, record in totals.items():
            record.notes = self.records[name].notes
        self.records = totals
