"""Reward histograms in long format: the input of every learner and of the verdict."""

from collections.abc import Mapping
from dataclasses import dataclass

from learner.stats.arrays import Floats, Ints, Mask

Context = Mapping[str, str]

DELAY_BINS = 26


def get_delay_bin(seconds: float) -> int:
    """Return the bin of a delay: 0 under one second, and i from 2**(i-1) up to 2**i seconds."""
    return min(int(max(seconds, 0)).bit_length(), DELAY_BINS - 1)


@dataclass(frozen=True)
class Histograms:
    """One row for each bin: `count` visitors of one action, segment and period who have earned `reward` so far.

    Rows come in any order. Two periods either are the same or do not overlap, and older ones may be longer.
    """

    actions: tuple[str, ...]
    segments: tuple[Context, ...]
    action: Ints  # index into `actions`
    segment: Ints  # index into `segments`
    start: Floats  # Unix time at which the visitors' period of arrival starts
    end: Floats  # exclusive end of the period, which is in the future for the current one
    reward: Floats
    count: Floats
    inverse: Floats  # the sum of 1/p over these visitors, p being the probability of their action
    inverse_square: Floats  # the sum of 1/p²
    delays: Floats  # visitors by `get_delay_bin` of the time from arrival to first reward

    def get_row_mask(self, action: str) -> Mask:
        """Return the mask of the non-empty rows of `action`; all false for an unknown action."""
        index = self.actions.index(action) if action in self.actions else -1
        rows: Mask = (self.action == index) & (self.count > 0)
        return rows
