"""avenir's interval estimate, as published: it bounds the rewards themselves, not their mean."""

from typing import Any

import numpy as np

from learner.histograms import Context, Histograms
from learner.policies.base import ActionRecord, Estimate, Learner
from learner.policies.parameters import NumberParameter
from learner.stats.arrays import Floats, split_equally

GROUP_SIZE = 50  # visitors per reward, when `load` derives CTR rewards from the histograms
EXACT_BINS = 1000  # Bins beyond this one keep three significant digits, so that their number is bounded.


class IntervalEstimateClassic(Learner):
    title = "Interval estimate, as avenir published it"
    parameters = {
        "bin_width": NumberParameter(1, "Width of a histogram bin.", low=1e-9),
        "confidence_limit": NumberParameter(95, "Percentage of rewards that the interval holds at first.", high=100),
        "min_confidence_limit": NumberParameter(50, "Percentage at which the confidence stops falling.", high=100),
        "confidence_limit_reduction_step": NumberParameter(5, "Points by which the confidence falls.", high=100),
        "confidence_limit_reduction_round_interval": NumberParameter(50, "Rounds between two falls.", low=1),
        "min_reward_distr_sample": NumberParameter(30, "Rewards that every action needs before the warm-up ends."),
    }

    @property
    def confidence(self) -> float:
        """The current confidence percentage. It decreases only after the warm-up, when the bounds are first used."""
        settings: dict[str, float] = self.settings
        reduction_count = self._count_rounds_since_warm_up() // settings["confidence_limit_reduction_round_interval"]
        minimum = min(settings["min_confidence_limit"], settings["confidence_limit"])
        return max(
            settings["confidence_limit"] - reduction_count * settings["confidence_limit_reduction_step"], minimum
        )

    def estimates(self, context: Context | None = None) -> dict[str, Estimate]:
        """Return estimates in the unit of the rewards; after `load`, as a CTR from 0 to 1."""
        unit = self.notes.get("unit", 1)
        return {
            name: Estimate(record.mean * unit, self._get_upper_bound(name) * unit if record.notes else None)
            for name, record in self.records.items()
        }

    def _compute_weights(self, context: Context) -> Floats:
        if self._is_warming_up():
            return np.full(len(self.records), 1 / len(self.records))
        uppers = np.array([self._get_upper_bound(name) for name in self.records])
        return split_equally(uppers == uppers.max())

    def _get_upper_bound(self, action: str) -> float:
        """Return the midpoint of the top bin of the smallest range around the mean that holds `confidence`."""
        record, width = self.records[action], float(self.settings["bin_width"])
        center = record.mean // width
        distances = np.abs(np.array(list(record.notes), dtype=float) - center)
        order = distances.argsort()
        cumulative_counts = np.array(list(record.notes.values()))[order].cumsum()
        radius = distances[order][
            cumulative_counts.searchsorted(cumulative_counts[-1] * self.confidence / 100 * (1 - 1e-12))
        ]
        return float(center + radius + 0.5) * width

    def _is_warming_up(self) -> bool:
        min_count = max(self.settings["min_reward_distr_sample"], 1)
        return any(record.count < min_count - 1e-6 for record in self.records.values())

    def _count_rounds_since_warm_up(self) -> float:
        return self.rounds - self.notes.get("warm_at", self.rounds)

    def _count_stable_rounds(self) -> int:
        if self._is_warming_up():
            return super()._count_stable_rounds()
        self.notes.setdefault("warm_at", self.rounds)
        if self.confidence <= self.settings["min_confidence_limit"]:
            return super()._count_stable_rounds()
        interval = self.settings["confidence_limit_reduction_round_interval"]
        return max(1, int(interval - self._count_rounds_since_warm_up() % interval))

    def _observe_rewards(
        self, action: str, rewards: Floats, counts: Floats, context: Context, at: float | None
    ) -> None:
        bins = self.records[action].notes
        for index, count in zip((rewards // self.settings["bin_width"]).tolist(), counts.tolist(), strict=True):
            key = str(index if index < EXACT_BINS else float(f"{index:.3g}"))
            bins[key] = max(bins.get(key, 0) + count, 0)

    def _load_histograms(self, histograms: Histograms, now: float) -> None:
        percentages = np.arange(GROUP_SIZE + 1) * 100 / GROUP_SIZE
        self.notes["unit"] = 0.01
        for name in self.actions:
            groups = count_ctr_groups(histograms, name)
            self.records[name] = ActionRecord()
            self._observe_rewards(name, percentages[groups > 0], groups[groups > 0], {}, None)
            self.records[name].add(percentages[groups > 0], groups[groups > 0])
        self.notes["warm_at"] = min(
            self.rounds, self.settings["min_reward_distr_sample"] * GROUP_SIZE * len(self.records)
        )

    def _explain_weights(self) -> str:
        if self._is_warming_up():
            min_count = self.settings["min_reward_distr_sample"]
            return (
                f"Warming up: traffic is split equally until every variant has {min_count * GROUP_SIZE:,.0f} visitors."
            )
        return (
            f"{self._get_top_action()} has the highest upper bound on its CTR per {GROUP_SIZE} visitors, "
            f"at {self.confidence:g}% confidence. The highest bound takes all the traffic, and ties share it."
        )


def count_ctr_groups(histograms: Histograms, action: str) -> Floats:
    """Return the expected number of groups of `GROUP_SIZE` visitors with 0, 1, ... `GROUP_SIZE` conversions.

    The order of a period's visitors is unknown, so the counts are averaged over all orders (the hypergeometric
    distribution). This is deterministic, and its cost is independent of the visitor count.
    """
    rows = histograms.get_row_mask(action)
    period = np.unique(histograms.start[rows], return_inverse=True)[1]
    visitors = np.bincount(period, histograms.count[rows])
    converted = np.bincount(period, histograms.count[rows] * (histograms.reward[rows] > 0))
    merged_periods: list[Any] = []  # adjacent periods, merged until they fill a group
    for counts in np.column_stack([visitors, converted]):
        if merged_periods and merged_periods[-1][0] < GROUP_SIZE:
            merged_periods[-1] += counts
        else:
            merged_periods.append(counts)
    if len(merged_periods) > 1 and merged_periods[-1][0] < GROUP_SIZE:
        merged_periods[-2:] = [merged_periods[-2] + merged_periods[-1]]
    if visitors.sum() < GROUP_SIZE:
        return np.zeros(GROUP_SIZE + 1)
    size, conversions = np.array(merged_periods).T
    log_combinations = get_log_binomials(conversions) + get_log_binomials(size - conversions)[:, ::-1]
    probabilities = np.exp(log_combinations - log_combinations.max(axis=1, keepdims=True))
    groups: Floats = (size / probabilities.sum(axis=1)) @ probabilities
    return groups * float(size.sum() // GROUP_SIZE / size.sum())


def get_log_binomials(n: Floats) -> Floats:
    """Return log C(n, k), with a row for each `n` and a column for each k from 0 to `GROUP_SIZE`."""
    k = np.arange(GROUP_SIZE)
    with np.errstate(divide="ignore"):
        steps = np.log(np.maximum(n[:, None] - k, 0) / (k + 1))
    return np.column_stack([np.zeros(len(n)), steps.cumsum(axis=1)])
