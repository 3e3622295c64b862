"""One campaign's observations, and the cached posterior that the weights and the recommendation share."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from learner.histograms import Histograms, get_delay_bin
from learner.inference.cells import Cells, aggregate_cells, derive_cells
from learner.inference.decision import Decision, Worth
from learner.inference.design import Design, get_max_segments
from learner.inference.elements import ActionStructure, Elements, build_structure, get_combination
from learner.inference.evidence import build_evidence
from learner.inference.posterior import fit_posterior
from learner.inference.sufficient_statistics import (
    MAX_SEGMENTS,
    OTHER_SEGMENT,
    Segment,
    SufficientStatistics,
    get_segment_key,
)
from learner.stats.arrays import Floats
from learner.stats.time_units import DAY

UNTIMED_INTERVAL = 60  # assumed seconds between visitors who have no timestamp


class RewardModel:
    """Arguments are not validated here."""

    def __init__(self, live_actions: Sequence[str], elements: Elements | None = None) -> None:
        self.statistics = SufficientStatistics()
        self.elements = dict(elements or {})
        self.worth: Worth = {}
        self.unfitted_count = math.inf  # visitors and late conversions since the last fit
        self._untimed: dict[tuple[str, Segment], int] = {}  # visitors with no timestamp since the clock last advanced
        self._histograms: Histograms | None = None  # while they hold all the observations
        self._decision: Decision | None = None
        self.set_live_actions(live_actions)

    def set_live_actions(self, actions: Sequence[str]) -> None:
        self.live_actions, self.unfitted_count = list(actions), math.inf
        self.statistics.set_live_actions(actions, self.elements)

    def set_worth(self, worth: Worth) -> None:
        self.worth, self.unfitted_count = worth, math.inf

    def load_histograms(self, histograms: Histograms, now: float) -> None:
        self.statistics = SufficientStatistics.from_histograms(histograms, now)
        self._histograms, self._untimed = histograms, {}
        self.set_live_actions(self.live_actions)

    def add_visitors(self, action: str, rewards: Floats, segment: Segment, at: float | None) -> None:
        at = self._assign_timestamp(action, segment, len(rewards)) if at is None else float(at)
        self.statistics.add(action, segment, at, (len(rewards), rewards.sum(), float(rewards @ rewards)))
        self._histograms = None
        self.unfitted_count += len(rewards)

    def revise_reward(
        self, action: str, rewards: Floats, segment: Segment, at: float | None, delay: float | None
    ) -> None:
        """Change one visitor's reward from `rewards[0]` to `rewards[1]`."""
        statistics, (old, new) = self.statistics, rewards
        at = max(statistics.now - (delay or 0), 0) if at is None else float(at)
        segment = segment if segment in statistics.segments else OTHER_SEGMENT
        statistics.add(action, segment, at, (0, new - old, new**2 - old**2))
        if delay is not None:
            statistics.now = max(statistics.now, float(at + delay))
            statistics.delays[get_delay_bin(delay)] += old == 0 < new
        self._histograms = None
        self.unfitted_count += 1

    def get_structure(self) -> ActionStructure:
        return build_structure(tuple(get_combination(self.elements, action) for action in self.statistics.actions))

    def get_decision(self, max_unfitted_count: float = 0) -> Decision | None:
        """Refit if more than `max_unfitted_count` observations are new. Return None before the first reward."""
        if self.unfitted_count > max_unfitted_count:
            statistics, structure = copy.copy(self.statistics), self.get_structure()
            statistics.limit_segments(get_max_segments(structure))
            self._decision, self.unfitted_count = None, 0
            if evidence := build_evidence(statistics):
                segments = tuple(statistics.segments)
                posterior = fit_posterior(evidence, segments, Design(structure, len(segments)))
                visitors = statistics.sums[..., : len(self.live_actions), 0].sum(axis=(0, 1))
                self._decision = Decision(posterior, self.live_actions, visitors, self.worth)
        return self._decision

    def get_cells(self) -> Cells:
        """Return the observations with their assignment probabilities. The live actions come first, in order."""
        if (histograms := self._histograms) is None:
            return derive_cells(self.statistics)
        names = tuple(dict.fromkeys([*self.live_actions, *histograms.actions]))
        indices = np.array([names.index(name) for name in histograms.actions], dtype=np.int64)
        reordered = replace(histograms, actions=names, action=indices[histograms.action])
        return aggregate_cells(reordered, now=self.statistics.now)

    def get_state(self) -> dict[str, Any]:
        return {
            "tally": self.statistics.state(),
            "worth": dict(self.worth),
            "untimed": [[action, dict(segment), count] for (action, segment), count in self._untimed.items()],
            "elements": copy.deepcopy(self.elements),
        }

    def restore_state(self, state: Mapping[str, Any]) -> None:
        self.statistics = SufficientStatistics.from_state(state["tally"])
        self._untimed = {(action, get_segment_key(context)): count for action, context, count in state["untimed"]}
        self.set_live_actions(self.live_actions)

    def _assign_timestamp(self, action: str, segment: Segment, visitor_count: int) -> float:
        """Treat untimed batches as simultaneous until an action and segment repeat, then advance the clock."""
        at = self.statistics.now
        if (action, segment) in self._untimed or len(self._untimed) > MAX_SEGMENTS * len(self.live_actions):
            at += min(UNTIMED_INTERVAL * sum(self._untimed.values()), DAY)
            self._untimed = {}
        self._untimed[action, segment] = visitor_count
        return at
