"""The histograms as dense sums by period, segment and action."""

from dataclasses import dataclass

import numpy as np

from learner.histograms import Histograms
from learner.inference.sufficient_statistics import SufficientStatistics
from learner.stats.arrays import Floats, safe_divide, sum_by_index


@dataclass(frozen=True)
class Cells:
    """Every sum has the shape (period, segment, action), with the oldest period first."""

    start: Floats
    end: Floats
    count: Floats
    inverse: Floats
    inverse_square: Floats
    reward: Floats
    reward_square: Floats
    reward_inverse: Floats  # the sum of reward/p

    @property
    def conversions(self) -> float:
        """The effective number of equal-sized conversions. Requires a positive total reward."""
        return float(self.reward.sum() ** 2 / self.reward_square.sum())

    @property
    def served_actions(self) -> list[int]:
        """The actions that had visitors."""
        return [int(action) for action in np.flatnonzero(self.count.sum(axis=(0, 1)))]

    def slice_from(self, period: int) -> Cells:
        return Cells(**{name: values[period:] for name, values in vars(self).items()})

    def select_actions(self, actions: list[int]) -> Cells:
        """Return the columns of `actions`, followed by one that sums all other actions if they had visitors."""
        is_other = ~np.isin(np.arange(self.count.shape[2]), actions)
        matrix = np.column_stack([np.eye(len(is_other))[:, actions], is_other])
        matrix = matrix if (self.count @ is_other).any() else matrix[:, :-1]
        return Cells(self.start, self.end, *(sums @ matrix for sums in list(vars(self).values())[2:]))


def derive_cells(statistics: SufficientStatistics) -> Cells:
    """Take each action's observed share of its period and segment as its assignment probability."""
    count, reward, reward_square = np.moveaxis(np.maximum(statistics.sums, 0), -1, 0)
    inverse = safe_divide(count.sum(axis=2, keepdims=True), count)
    start, end = np.array(statistics.starts), np.array(statistics.ends)
    reward = reward * (count > 0)
    return Cells(start, end, count, count * inverse, count * inverse**2, reward, reward_square, reward * inverse)


def aggregate_cells(histograms: Histograms, reward: Floats | None = None, now: float = np.inf) -> Cells:
    """Aggregate `histograms`, optionally with another `reward` per row. The current period is cut at `now`."""
    reward = histograms.reward if reward is None else reward
    start, period = np.unique(histograms.start, return_inverse=True)
    end = np.empty(len(start))
    end[period] = np.minimum(histograms.end, now)
    shape = (len(start), len(histograms.segments), len(histograms.actions))
    count, inverse = histograms.count, histograms.inverse
    columns = count, inverse, histograms.inverse_square, count * reward, count * reward**2, inverse * reward
    return Cells(start, end, *sum_by_index((period, histograms.segment, histograms.action), shape, *columns))
