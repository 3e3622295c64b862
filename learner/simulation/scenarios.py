"""Simulated campaigns with known true rates, for benchmarks and tests."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from learner.histograms import Context
from learner.stats.arrays import Floats, Ints
from learner.stats.time_units import DAY

START = 1_800_000_000  # Unix time at which every simulated campaign starts.
SOURCES = ("ads", "search", "email", "social", "direct")


@dataclass(frozen=True)
class Scenario:
    actions: int = 4
    rate: float = 0.05  # the median of the true rates
    visitors: int = 30_000
    per_day: int = 1000
    spread: float = 0.25  # standard deviation of the rates' logarithms
    segments: int = 1  # traffic sources of equal size
    segments_differ: bool = False  # each segment draws its own rates
    reshuffle: bool = False  # the actions' rates are permuted halfway
    swing: float = 0  # all rates follow a sine wave between 1 - swing and 1 + swing
    swing_days: float = 7
    late_action: bool = False  # the last action joins after `join_share` of the visitors
    join_share: float = 0.5
    delay_hours: float = 0  # the mean of an exponential delay from arrival to conversion
    option_counts: tuple[int, ...] = ()  # of each element, if the actions are all their combinations
    pair_spread: float = 0  # then the sd of each pair of options' effect, and `spread` that of each option's


def build_multivariate_scenario(option_counts: tuple[int, ...], spread: float, pair_spread: float) -> Scenario:
    actions = math.prod(option_counts)
    return Scenario(actions, visitors=20_000, spread=spread, option_counts=option_counts, pair_spread=pair_spread)


MULTIVARIATE_SCENARIOS = {
    "3x2x2": build_multivariate_scenario((3, 2, 2), 0.15, 0.05),
    "2x2x2x2x3": build_multivariate_scenario((2, 2, 2, 2, 3), 0.12, 0.04),
    "3x2x2_interaction": build_multivariate_scenario((3, 2, 2), 0.05, 0.15),
    "4x4x4x4": build_multivariate_scenario((4, 4, 4, 4), 0.12, 0.04),
}
SCENARIOS = {
    "steady_3": Scenario(3, 0.08, 3000),
    "steady_4": Scenario(4, 0.05, 20_000),
    "steady_8": Scenario(8, 0.04, 50_000),
    "steady_rare": Scenario(5, 0.01, 50_000),
    "reshuffle": Scenario(visitors=60_000, reshuffle=True),
    "segments_differ": Scenario(segments=3, segments_differ=True),
    "segments_alike": Scenario(segments=3),
    "swing": Scenario(swing=0.5),
    "swing_off_week": Scenario(swing=0.5, swing_days=11),
    "late_variant": Scenario(late_action=True),
    "late_conversions": Scenario(delay_hours=6),
    "small_site": Scenario(3, 0.05, 9000, per_day=50),
}


class Policy(Protocol):
    """The part of a learner's interface that a simulation uses."""

    def probabilities(self, context: Context | None = None) -> dict[str, float]: ...
    def add_action(self, name: str) -> None: ...
    def update(self, action: str, rewards: ArrayLike, context: Context | None, at: float | None) -> None: ...
    def convert(self, action: str, reward: float, context: Context | None, at: float, delay: float) -> None: ...


@dataclass(frozen=True)
class Batch:
    """The visitors between two refreshes of the weights. Each array has the shape (segment, live action)."""

    at: float
    weights: Floats
    rates: Floats
    visitors: Ints
    conversions: Ints  # including delayed ones

    @property
    def regret(self) -> float:
        """Expected conversions lost against serving each segment its best live action."""
        return float(self.visitors.sum(axis=1) @ (self.rates.max(axis=1) - (self.weights * self.rates).sum(axis=1)))


class World:
    """One sample of a scenario. `seed` fixes the rates, and the uniform variate of each action's n-th visitor."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario, self.seed = scenario, seed
        self.actions = [f"v{number + 1}" for number in range(scenario.actions)]
        self.initial_actions = self.actions[: -1 if scenario.late_action else None]
        self.contexts = (
            [{"source": segment} for segment in SOURCES[: scenario.segments]] if scenario.segments > 1 else [{}]
        )
        rng = np.random.default_rng([seed, 0])
        rows = scenario.segments if scenario.segments_differ else 1
        rates = scenario.rate * rng.lognormal(0, scenario.spread, (rows, scenario.actions))
        self.options = np.array(list(np.ndindex(scenario.option_counts)), int)  # (action, element)
        self.elements = {
            action: {f"e{element + 1}": str(option + 1) for element, option in enumerate(options)}
            for action, options in zip(self.actions, self.options.tolist(), strict=False)
            if options
        }
        if scenario.option_counts:
            rates = scenario.rate * np.exp([self._sample_combination_lifts(rng) for _ in range(rows)])
        self._first_half_rates = np.broadcast_to(rates, (scenario.segments, scenario.actions))
        self._second_half_rates = (
            rng.permutation(self._first_half_rates, axis=1) if scenario.reshuffle else self._first_half_rates
        )
        self._phase = rng.uniform(0, 2 * np.pi)

    def _sample_combination_lifts(self, rng: np.random.Generator) -> Floats:
        scenario, lifts = self.scenario, np.zeros(len(self.options))
        for size, sd in ((1, scenario.spread), (2, scenario.pair_spread)):
            for elements in map(list, itertools.combinations(range(len(scenario.option_counts)), size)):
                effects = rng.normal(0, sd, [scenario.option_counts[element] for element in elements])
                lifts += effects[tuple(self.options[:, elements].T)]
        return lifts

    def get_arrival_time(self, visitor: float) -> float:
        """Return the Unix time at which visitor number `visitor` arrives."""
        return START + visitor * DAY / self.scenario.per_day

    def get_rates(self, visitor: float) -> Floats:
        """Return the true rates (segment, live action) for visitor number `visitor`."""
        scenario = self.scenario
        rates = self._first_half_rates if visitor < scenario.visitors / 2 else self._second_half_rates
        if visitor < scenario.visitors * scenario.join_share:
            rates = rates[:, : len(self.initial_actions)]
        wave = np.sin(self._phase + 2 * np.pi * visitor / scenario.per_day / scenario.swing_days)
        return np.minimum(rates * float(1 + scenario.swing * wave), 1)

    def run_campaign(self, policy: Policy, batch_size: int = 100) -> Iterator[Batch]:
        """Run `policy`, created with `initial_actions`, reading its weights every `batch_size` visitors."""
        scenario, rng = self.scenario, np.random.default_rng([self.seed, 1])
        uniforms = np.random.default_rng([self.seed, 2]).random((scenario.actions, scenario.visitors), dtype=np.float32)
        served_counts = [0] * scenario.actions
        live = len(self.initial_actions)
        pending: list[tuple[str, float, Context, float, float]] = []
        for first in range(0, scenario.visitors, batch_size):
            size = min(batch_size, scenario.visitors - first)
            at, rates = self.get_arrival_time(first + size / 2), self.get_rates(first + size / 2)
            if rates.shape[1] > live:
                policy.add_action(self.actions[live])
                live += 1
            weights = np.array([list(policy.probabilities(context).values()) for context in self.contexts])
            visitors = rng.multinomial(size, weights.ravel() / weights.sum()).reshape(weights.shape)
            conversions = np.zeros_like(visitors)
            for segment, index in np.argwhere(visitors).tolist():
                action, context, count = self.actions[index], self.contexts[segment], int(visitors[segment, index])
                rewards = uniforms[index, served_counts[index] : served_counts[index] + count] < rates[segment, index]
                served_counts[index] += count
                conversions[segment, index] = np.count_nonzero(rewards)
                policy.update(action, np.zeros(count) if scenario.delay_hours else rewards, context, at)
                if scenario.delay_hours:
                    delays = rng.exponential(scenario.delay_hours * 3600, conversions[segment, index])
                    pending += [(action, 1.0, context, at, delay) for delay in delays.tolist()]
            now = self.get_arrival_time(first + size)
            for conversion in pending:
                if conversion[3] + conversion[4] <= now:
                    policy.convert(*conversion)
            pending = [conversion for conversion in pending if conversion[3] + conversion[4] > now]
            yield Batch(at, weights, rates, visitors, conversions)

    def compute_regret(self, policy: Policy, batch_size: int = 100) -> float:
        return sum(batch.regret for batch in self.run_campaign(policy, batch_size))
