"""A campaign's logged visits, aggregated incrementally in bounded memory."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from learner.histograms import Context
from learner.inference.cells import Cells
from learner.stats.arrays import Floats, Ints, sum_by_label
from learner.validation import MAX_TIME, validate_rewards

MAX_PERIODS = 1000  # the period length doubles until the log fits
RESERVOIR_SIZE = 10_000  # positive rewards sampled for simulated visitors
MIN_PROBABILITY = 1e-12


class VisitLog:
    def __init__(self, actions: Sequence[str], segments: Sequence[Context] = ({},)) -> None:
        if not actions or not segments or len(set(actions)) < len(actions):
            raise ValueError("A log needs at least one action and one segment, and no action twice.")
        self.actions, self.segments = tuple(actions), tuple(segments)
        self._period_seconds = 1.0
        self._periods: Floats = np.zeros(0)
        self._sums: Floats = np.zeros((0, len(segments), len(actions), 6))
        self._reservoir: Floats = np.zeros((2, 0))  # a random rank, and the reward
        self._rng = np.random.default_rng(0)

    def add(
        self, time: ArrayLike, action: ArrayLike, segment: ArrayLike, probability: ArrayLike, reward: ArrayLike
    ) -> None:
        """Add a chunk of visitors, in any order. `action` and `segment` are indices, and `time` is Unix time."""
        times, probabilities, rewards = (
            np.asarray(time, float),
            np.asarray(probability, float),
            validate_rewards(reward),
        )
        actions, segments = (
            _validate_indices("action", action, self.actions),
            _validate_indices("segment", segment, self.segments),
        )
        if any(values.shape != rewards.shape for values in (times, probabilities, actions, segments)):
            raise ValueError("Give one time, action, segment, probability and reward for each visitor.")
        if not ((times >= 0) & (times <= MAX_TIME)).all():
            raise ValueError(f"A time must be a number of seconds from 0 to {MAX_TIME:g}.")
        if not ((probabilities >= MIN_PROBABILITY) & (probabilities <= 1 + 1e-9)).all():
            raise ValueError(f"A logged probability must be from {MIN_PROBABILITY:g} to 1.")

        periods, period_index = np.unique(
            np.append(self._periods, np.floor(times / self._period_seconds)), return_inverse=True
        )
        while len(periods) > MAX_PERIODS:
            periods, halved = np.unique(periods // 2, return_inverse=True)
            period_index, self._period_seconds = halved[period_index], self._period_seconds * 2
        old, new = np.split(period_index, [len(self._periods)])
        self._periods, self._sums = periods, sum_by_label(old, self._sums, len(periods))
        cell = (new * len(self.segments) + segments) * len(self.actions) + actions
        inverse = 1 / probabilities
        for column, values in enumerate([None, inverse, inverse**2, rewards, rewards**2, rewards * inverse]):
            sums = self._sums[..., column]
            sums += np.bincount(cell, values, sums.size).reshape(sums.shape)

        positive_rewards = rewards[rewards > 0]
        reservoir = np.hstack([self._reservoir, [self._rng.random(len(positive_rewards)), positive_rewards]])
        self._reservoir = reservoir[:, np.argsort(reservoir[0])[:RESERVOIR_SIZE]]

    @property
    def cells(self) -> Cells:
        start = self._periods * self._period_seconds
        return Cells(start, start + self._period_seconds, *np.moveaxis(self._sums, -1, 0))

    @property
    def rewards(self) -> Floats:
        """A random sample of the rewards above zero."""
        return np.asarray(self._reservoir[1])


def _validate_indices(name: str, values: ArrayLike, choices: Sequence[object]) -> Ints:
    indices = np.asarray(values)
    if indices.size and (indices.dtype.kind not in "iu" or indices.min() < 0 or indices.max() >= len(choices)):
        raise ValueError(f"Each {name} must be an index from 0 to {len(choices) - 1}.")
    return indices.astype(np.intp)
