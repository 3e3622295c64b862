"""The default learner: serve the actions with the highest upper confidence bounds on their mean reward.

Until the recommendation is ready, it also serves the actions whose visitors would reduce its expected loss the most.
"""

from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from learner.histograms import Context
from learner.inference.decision import MIN_ACTION_CONVERSIONS, Decision
from learner.inference.liveness import DEFAULT_FLOOR
from learner.inference.sufficient_statistics import MAX_SEGMENTS, OTHER_SEGMENT, Segment, get_segment_key
from learner.policies.base import Estimate, Learner
from learner.policies.parameters import NumberParameter
from learner.stats.arrays import Floats, softmax
from learner.stats.gaussian import MAX_LOG, get_expected_improvement, get_normal_density
from learner.stats.time_units import DAY

EXPLORATION_SCALE = 0.4  # z² = EXPLORATION_SCALE · log(1 + future conversions per action · variance)
HORIZON_MULTIPLE = 3  # Future conversions are taken as this multiple of those so far,
HORIZON_OFFSET = 300  # after adding this many.
SOFTMAX_TEMPERATURE = 0.1  # in standard deviations: nearly tied bounds share the traffic
VARYING_BASE_TEMPERATURE = 0.1  # added if the base rate varies, since only concurrent actions can be compared then

# Until the recommendation is ready, a knowledge gradient is added to the bounds. Its weight is the *answer value*: the
# conversions over which a lower expected loss is counted.
BASE_ANSWER_VALUE = 35
PAIR_ANSWER_VALUE = 1500  # with two actions, for a nearly equal split
PEAK_ANSWER_VALUE = 350  # added with more actions, in the span in which half of all campaigns can become ready
PEAK_START = (180, 3500)  # conversions and visitors, both of which start the span
PEAK_END = (320, 8000, 45)  # conversions, visitors and days, any of which ends it
# Combinations need several times the data, so exploring for their answer early would be wasted.
COMBINATION_ANSWER_VALUE = 3000
COMBINATION_START = (1000, 20_000)  # conversions and visitors, after both of which it is added
COMBINATION_RAMP = 0.1  # over this further share of them

MAX_UNFITTED_COUNT = 100  # `choose` refits after this many observations, or after 2% of all if that is fewer.


class Bounds(NamedTuple):
    mean: Floats
    upper: Floats
    weights: Floats


class Allocation:
    """The bounds and weights that follow from one fit, cached by segment."""

    def __init__(self, decision: Decision, floor: float, warm_up: float) -> None:
        self.decision, self.floor = decision, floor
        min_visitors = max(warm_up, MIN_ACTION_CONVERSIONS * decision.posterior.evidence.visitors_per_conversion)
        # The combinations of one variant count as one action in the warm-up's equal split.
        groups = decision.posterior.design.structure.groups[: len(decision.actions)]
        self.is_warming_up = np.bincount(groups, decision.visitors)[groups] < min_visitors
        group_sizes = np.bincount(groups)
        self._warm_up_weights = self.is_warming_up / group_sizes[groups] / np.count_nonzero(group_sizes)
        self._bounds: dict[Segment, Bounds] = {}

    def get_bounds(self, segment: Segment) -> Bounds:
        if segment not in self._bounds:
            if len(self._bounds) > 4 * MAX_SEGMENTS:
                self._bounds = {}
            self._bounds[segment] = self._compute_bounds(segment)
        return self._bounds[segment]

    def get_collecting_share(self) -> float:
        """Return how far to explore for the recommendation, from 0 to 1.

        Segments that differ have no use for it. Nor does the knowledge gradient apply to an uncertain worth: it assumes
        immediate feedback, and would keep favoring the leader while its sales are pending.
        """
        decision = self.decision
        return 0 if decision.worth_sd.any() or decision.is_ready else 1 - decision.posterior.split_probability

    def favor_leader(self, weights: Floats, leader: int) -> Floats:
        """Move the least weight from the other actions to `leader` that leaves none of them with more."""
        others = np.sort(np.delete(weights, leader))[::-1]
        level = (np.append(weights[leader], others).cumsum() / np.arange(1, len(weights) + 1)).max()
        return np.asarray(np.where(np.arange(len(weights)) == leader, level, np.minimum(weights, level)))

    def _compute_bounds(self, segment: Segment) -> Bounds:
        decision, posterior, evidence = self.decision, self.decision.posterior, self.decision.posterior.evidence
        count, lifts = len(decision.actions), decision.get_lifts(segment)
        # Pending conversions will reduce the variance without further visitors.
        variance = 1 / (1 / lifts.get_relative_variances() + evidence.pending[:count])
        level = evidence.levels[posterior.segments.index(segment)] if segment in posterior.segments else 1
        rate = evidence.rate * level * np.exp(np.minimum(lifts.mean, MAX_LOG))
        mean = rate * decision.worth_mean
        sd = np.sqrt(mean**2 * variance + rate**2 * (1 + variance) * decision.worth_sd**2)

        collecting = self.get_collecting_share()
        horizon = HORIZON_MULTIPLE * (evidence.expected.sum() + HORIZON_OFFSET) / count
        upper = mean + (np.sqrt(EXPLORATION_SCALE * np.log1p(horizon * variance)) * sd + np.abs(mean) * variance / 2)
        index = upper + collecting * np.abs(mean).max() * self._knowledge_gradient if collecting else upper
        temperature = SOFTMAX_TEMPERATURE + VARYING_BASE_TEMPERATURE * posterior.varying_base_probability
        weights = softmax((index - index.max()) / (temperature * sd.mean() + 1e-200))

        weights = self._warm_up_weights + max(1 - self._warm_up_weights.sum(), 0) * weights
        leader = int(mean.argmax()) if posterior.split_probability > 0.5 else decision.leader
        weights = self.favor_leader(weights, leader)
        return Bounds(mean, upper, self.floor / count + (1 - self.floor) * weights)

    @cached_property
    def _knowledge_gradient(self) -> Floats:
        """The value of one more conversion of each action to the recommendation, as a share of the leader's mean."""
        decision, leader = self.decision, self.decision.leader
        mean, covariance = decision.log_values
        cross = covariance[:, [leader]] - covariance  # of each action with the leader's gap over each rival
        sd = np.sqrt(np.maximum(cross[leader] - cross.diagonal(), 1e-12))
        gap, is_rival = mean[leader] - mean, np.arange(len(mean)) != leader
        # The expected loss is taken as the rivals' expected improvements, scaled to its exact value.
        overlap = min(decision.expected_loss / (get_expected_improvement(gap, sd) @ is_rival + 1e-300), 1)
        gradient = overlap * cross**2 @ (is_rival * get_normal_density(gap / sd) / sd)
        return np.asarray(self._get_answer_value() * gradient)

    def _get_answer_value(self) -> float:
        decision, evidence = self.decision, self.decision.posterior.evidence
        if len(decision.actions) == 2:
            return PAIR_ANSWER_VALUE
        visitors = evidence.segment_traffic.sum() * evidence.visitors_per_conversion
        progress = np.array([decision.conversions, visitors, np.ptp(evidence.times) / DAY])
        if decision.is_combination.any():
            ramp = np.clip(((progress[:2] / COMBINATION_START).min() - 1) / COMBINATION_RAMP, 0, 1)
            return float(BASE_ANSWER_VALUE + COMBINATION_ANSWER_VALUE * ramp)
        start, end = min((progress[:2] / PEAK_START).min(), 100) ** 12, (progress / PEAK_END).max() ** 4
        return float(BASE_ANSWER_VALUE + PEAK_ANSWER_VALUE * start / (1 + start) / (1 + end))


class IntervalEstimate(Learner):
    title = "Interval estimate (recommended)"
    parameters = {
        "floor": NumberParameter(
            DEFAULT_FLOOR, "Share of the traffic that is spread evenly, whatever the results.", low=1e-4, high=1
        ),
        "warm_up": NumberParameter(
            30, "Visitors for whom an action gets an equal share; more if conversions are rare."
        ),
    }
    allocation_class = Allocation
    _allocation: Allocation | None = None

    def estimates(self, context: Context | None = None) -> dict[str, Estimate]:
        """Return the current reward per visitor, times its worth if that is set."""
        if (allocation := self._get_allocation()) is None:
            return {name: Estimate(0.0) for name in self.records}
        mean, upper, _ = allocation.get_bounds(get_segment_key(context or {}))
        return {name: Estimate(float(mean[i]), float(upper[i])) for i, name in enumerate(self.records)}

    def _compute_weights(self, context: Context, max_unfitted_count: float = 0) -> Floats:
        if (allocation := self._get_allocation(max_unfitted_count)) is None:
            return np.full(len(self.records), 1 / len(self.records))
        return allocation.get_bounds(get_segment_key(context)).weights

    def _get_sampling_weights(self, context: Context) -> Floats:
        visitors = sum(record.count for record in self.records.values())
        return self._compute_weights(context, min(MAX_UNFITTED_COUNT, visitors / 50))

    def _get_allocation(self, max_unfitted_count: float = 0) -> Allocation | None:
        if (decision := self.model.get_decision(max_unfitted_count)) is None:
            return None
        if self._allocation is None or self._allocation.decision is not decision:
            self._allocation = self.allocation_class(decision, self.settings["floor"], self.settings["warm_up"])
        return self._allocation

    def _explain_weights(self) -> str:
        if (allocation := self._get_allocation()) is None:
            return "Warming up: traffic is split equally until the first conversions come."
        if allocation.is_warming_up.all():
            return "Warming up: traffic is split equally until each variant has had a fair number of visitors."
        posterior = allocation.decision.posterior
        is_split = posterior.split_probability > 0.5
        sentences = [self._describe_segment_leaders(allocation) if is_split else self._describe_leader(allocation)]
        if posterior.changed_at is not None:
            when = f" around {datetime.fromtimestamp(posterior.changed_at, UTC):%d %B}" * (posterior.changed_at > 1e9)
            sentences.append(f"The variants' results changed{when}, so what came before counts for little.")
        is_new = allocation.is_warming_up & ~allocation.decision.is_combination
        if new := [self.actions[index] for index in np.flatnonzero(is_new)]:
            sentences.append(f"Still warming up, with at least an equal share: {', '.join(new)}.")
        if len(posterior.segments) > 1 and not is_split:
            sentences.append("Segments show no clear difference in what works, so their results are pooled.")
        return " ".join(sentences[:3])

    def _describe_leader(self, allocation: Allocation) -> str:
        leader, (_, upper, weights) = allocation.decision.leader, allocation.get_bounds(OTHER_SEGMENT)
        best = self.actions[leader]
        if upper.argmax() != leader and weights[upper.argmax()] > 0.1:
            highest = self.actions[upper.argmax()]
            return f"{best} looks best so far, but {highest} is less certain and could be better, so it is being tried."
        if upper.argmax() != leader and weights[leader] >= 0.9:
            return f"{best} looks best so far, so it is served most."
        if weights[leader] < 0.9:
            return f"{best} looks best so far, and shares the traffic with the variants that could still be better."
        return f"{best} has the highest upper bound and is expected to earn the most, so it is served most."

    def _describe_segment_leaders(self, allocation: Allocation) -> str:
        posterior = allocation.decision.posterior
        largest: dict[str, Segment] = {}  # for each action that leads in a segment, the largest such segment
        for index in np.argsort(-posterior.evidence.segment_traffic, kind="stable").tolist():
            segment = posterior.segments[index]
            largest.setdefault(self.actions[allocation.get_bounds(segment).mean.argmax()], segment)
        if len(largest) == 1:
            return f"Segments respond differently, but {next(iter(largest))} looks best in all."
        leaders = [f"{name} for {'/'.join(dict(segment).values()) or 'others'}" for name, segment in largest.items()]
        return f"Segments respond differently, so each gets its own favourite, such as {' and '.join(leaders[:3])}."
