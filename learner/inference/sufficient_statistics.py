"""Reward histograms reduced to a count, a sum and a sum of squares, in a table of bounded size."""

from bisect import bisect_right
from collections.abc import Container, Mapping, Sequence
from typing import Any, Self

import numpy as np

from learner.histograms import DELAY_BINS, Context, Histograms
from learner.stats.arrays import Floats, sum_by_index
from learner.stats.time_units import DAY

type Segment = tuple[tuple[str, str], ...]

OTHER_SEGMENT: Segment = ()  # visitors without a context, and those of pooled segments
MAX_SEGMENTS = 32
MAX_FIELDS = 4  # of a context, in alphabetical order
MAX_FIELD_LENGTH = 100  # characters of a field's name or value
MAX_PAUSED_ACTIONS = 4  # The most recently served paused actions are kept, since they inform the base rate.
MAX_PAUSED_COMBINATIONS = 255  # They also inform the effects of their options.
MAX_PERIODS = 200
MIN_PERIOD_SECONDS = 300
# (age, length): periods older than `age` are merged into periods of `length`, as the histograms in Redis are.
MERGE_SCHEDULE = ((3600, 3600), (DAY, DAY), (60 * DAY, 30 * DAY), (720 * DAY, 360 * DAY))


def get_segment_key(context: Context) -> Segment:
    fields = sorted((str(name)[:MAX_FIELD_LENGTH], str(value)[:MAX_FIELD_LENGTH]) for name, value in context.items())
    return tuple(fields[:MAX_FIELDS])


class SufficientStatistics:
    """`sums[period, segment, action]` holds the visitors, their total reward and the total of its squares."""

    def __init__(self) -> None:
        self.starts: list[float] = []  # ascending
        self.ends: list[float] = []
        self.segments: list[Segment] = []
        self.actions: list[str] = []
        self.sums: Floats = np.zeros((0, 0, 0, 3))
        self.delays: Floats = np.zeros(DELAY_BINS)
        self.now = 0.0

    @classmethod
    def from_histograms(cls, histograms: Histograms, now: float) -> Self:
        statistics, rows = cls(), histograms
        starts, first_indices, period = np.unique(rows.start, return_index=True, return_inverse=True)
        statistics.starts, statistics.ends = starts.tolist(), rows.end[first_indices].tolist()
        statistics.actions, statistics.delays, statistics.now = list(rows.actions), rows.delays.astype(float), now
        segments = [get_segment_key(context) for context in rows.segments]
        statistics.segments = sorted(set(segments))
        segment = np.array([statistics.segments.index(key) for key in segments], dtype=int)[rows.segment]
        shape = (len(starts), len(statistics.segments), len(statistics.actions))
        moments = rows.count, rows.count * rows.reward, rows.count * rows.reward**2
        statistics.sums = np.stack(sum_by_index((period, segment, rows.action), shape, *moments), axis=-1)
        statistics.limit_segments(MAX_SEGMENTS)
        return statistics

    def add(self, action: str, segment: Segment, at: float, sums: Sequence[float]) -> None:
        if segment not in self.segments:
            self.limit_segments(MAX_SEGMENTS - 1)
            if segment not in self.segments:
                self.segments.append(segment)
                self.sums = np.insert(self.sums, self.sums.shape[1], 0, axis=1)
        self.now = max(self.now, at)
        period = self._get_period_index(at)
        self.sums[period, self.segments.index(segment), self.actions.index(action)] += sums

    def set_live_actions(self, live: Sequence[str], combinations: Container[str]) -> None:
        """Order the actions as `live`, followed by the most recently served paused actions."""
        indices, live_names = {name: index for index, name in enumerate(self.actions)}, set(live)
        served = self.sums[..., 0].any(axis=1) * np.arange(1, len(self.starts) + 1)[:, None]
        last_served = dict(zip(self.actions, served.max(axis=0, initial=0).tolist(), strict=True))
        paused = [name for name in self.actions if last_served[name] and name not in live_names]
        paused.sort(key=lambda name: -last_served[name])
        self.actions = [
            *live,
            *[name for name in paused if name not in combinations][:MAX_PAUSED_ACTIONS],
            *[name for name in paused if name in combinations][:MAX_PAUSED_COMBINATIONS],
        ]
        padded = np.insert(self.sums, len(indices), 0, axis=2)
        self.sums = padded.take([indices.get(name, -1) for name in self.actions], axis=2)

    def limit_segments(self, limit: int) -> None:
        """Pool the smallest segments until at most `limit` are left."""
        if len(self.segments) <= limit:
            return
        sizes = self.sums[..., 0].sum(axis=(0, 2))
        ranked = [
            index for index in np.argsort(-sizes, kind="stable").tolist() if self.segments[index] != OTHER_SEGMENT
        ]
        kept = sorted(ranked[: limit - 1])
        pooled = np.delete(self.sums, kept, axis=1).sum(axis=1, keepdims=True)
        self.sums = np.concatenate([self.sums[:, kept], pooled], axis=1)
        self.segments = [*(self.segments[index] for index in kept), OTHER_SEGMENT]

    def state(self) -> dict[str, Any]:
        return {
            "periods": [list(self.starts), list(self.ends)],
            "segments": [dict(segment) for segment in self.segments],
            "actions": list(self.actions),
            "sums": self.sums.ravel().tolist(),
            "delays": self.delays.tolist(),
            "now": self.now,
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        statistics = cls()
        statistics.starts, statistics.ends = state["periods"]
        statistics.segments, statistics.actions = (
            [get_segment_key(context) for context in state["segments"]],
            state["actions"],
        )
        statistics.sums = np.array(state["sums"]).reshape(
            len(statistics.starts), len(statistics.segments), len(statistics.actions), 3
        )
        statistics.delays, statistics.now = np.array(state["delays"]), state["now"]
        return statistics

    def _get_period_index(self, at: float) -> int:
        """Return the index of the period that contains `at`, inserting one if needed."""
        index = bisect_right(self.starts, at)
        if index and at < self.ends[index - 1]:
            return index - 1
        start = at // MIN_PERIOD_SECONDS * MIN_PERIOD_SECONDS
        self.starts.insert(index, max([start, *self.ends[index - 1 : index]]))
        self.ends.insert(index, min([start + MIN_PERIOD_SECONDS, *self.starts[index + 1 : index + 2]]))
        self.sums = np.concatenate([self.sums[:index], np.zeros((1, *self.sums.shape[1:])), self.sums[index:]])
        if len(self.starts) > MAX_PERIODS or self.starts[index - 1] // DAY < start // DAY:
            self._merge_old_periods()
        return bisect_right(self.starts, at) - 1

    def _merge_old_periods(self) -> None:
        blocks = np.array(self.starts)
        for age, length in MERGE_SCHEDULE:
            blocks = np.where(blocks < (self.now - age) // length * length, blocks // length * length, blocks)
        first_indices = np.unique(np.maximum.accumulate(blocks), return_index=True)[1]
        first_indices = np.append(0, first_indices[1:][-(MAX_PERIODS - 20) :])  # Any excess is merged into period 0.
        self.sums = np.add.reduceat(self.sums, first_indices)
        self.starts = [self.starts[index] for index in first_indices]
        self.ends = [self.ends[index - 1] for index in [*first_indices[1:], 0]]
