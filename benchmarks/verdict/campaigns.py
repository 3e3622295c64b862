"""Run a simulated campaign, and read its histograms at any moment as the live app would."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from landing.rewards.periods import HOUR, SPANS, get_horizons
from learner import create_learner
from learner.histograms import DELAY_BINS, Context, Histograms
from learner.replay import VisitLog
from learner.simulation.scenarios import START, Scenario, World
from learner.stats.arrays import Floats, sum_by_label

# What a conversion is worth, and how often.
LEADS = {1.0: 0.4, 1.25: 0.6}
MONEY = {50.0: 0.5, 200.0: 0.35, 1000.0: 0.13, 5000.0: 0.02}


@dataclass(frozen=True)
class Setup:
    scenario: Scenario
    lift: float = 0  # of the first action over what the scenario gives it
    launch: float = 1  # multiplies all rates for the first eight hours
    rewards: dict[float, float] = field(default_factory=lambda: LEADS)
    refreshes: float = 1  # of the weights, an hour
    operator: bool = False  # pauses the first action from 23% to 47% of the campaign, and promotes the second at 81%
    learner: str = "interval_estimate"


class LiftedWorld(World):
    def __init__(self, setup: Setup, seed: int) -> None:
        super().__init__(setup.scenario, seed)
        self.lift, self.launch = setup.lift, setup.launch

    def get_rates(self, visitor: float) -> Floats:
        rates = super().get_rates(visitor)
        rates[:, 0] *= 1 + self.lift
        return rates * (self.launch if self.get_arrival_time(visitor) < START + 8 * HOUR else 1)


class Campaign:
    """A finished campaign. Its arrays have the shape (step, segment, action); `counts` adds the reward's bin."""

    def __init__(self, setup: Setup, seed: int, replicate: int = 0) -> None:
        """Another `replicate` has the same true rates and other visitors."""
        self.setup, self.world = setup, LiftedWorld(setup, seed)
        self.world.seed = seed = seed + replicate * 10**9
        self.actions, self.contexts = self.world.actions, self.world.contexts
        self.bins = np.array([0, *setup.rewards])
        self.size = float(self.bins[1:] @ list(setup.rewards.values()))  # the mean reward of a conversion
        batch_size = max(round(setup.scenario.per_day / 24 / setup.refreshes), 1)
        shape = (-(-setup.scenario.visitors // batch_size), len(self.contexts), len(self.actions))
        self.times, self.weights, self.rates = np.zeros(shape[0]), np.zeros(shape), np.zeros(shape)
        self.counts = np.zeros((*shape, len(self.bins)))
        late: list[tuple[float, int, int, int, int]] = []
        recorder = _Recorder(self, late, seed)
        for step, batch in enumerate(self.world.run_campaign(recorder, batch_size)):
            live = batch.weights.shape[1]
            self.times[step], self.weights[step, :, :live] = batch.at, batch.weights
            self.rates[step, :, :live] = batch.rates
            recorder.step += 1
        if setup.scenario.late_action:  # What it would have earned before it joined, as the base rate moved.
            self.rates[..., -1] = self.rates[..., 0] * self.rates[-1, :, -1] / self.rates[-1, :, 0]
        self.late = np.array(late).reshape(-1, 5)  # the time of each late conversion, then its index in `counts`
        self.end = self.world.get_arrival_time(setup.scenario.visitors)

    def get_hour_ends(self) -> list[float]:
        """The end of every hour that has brought new visitors."""
        return [float(hour) for hour in np.unique(self.times // HOUR + 1) * HOUR]

    def get_live_actions(self, now: float) -> list[int]:
        return np.flatnonzero(self.weights[max(self.count_steps(now) - 1, 0), 0]).tolist()

    def count_steps(self, now: float) -> int:
        return int(np.searchsorted(self.times, now))

    def get_histograms(self, now: float) -> Histograms:
        steps = self.count_steps(now)
        times, counts = self.times[:steps], self._get_counts(now)
        span = np.array(SPANS)[(times[:, None] < list(get_horizons(now).values())).sum(axis=1)]
        start, first, period = np.unique(times // span * span, return_index=True, return_inverse=True)
        inverse = 1 / np.maximum(self.weights[:steps, ..., None], 1e-12)
        sums = [sum_by_label(period, counts * inverse**power, len(start)) for power in range(3)]
        rows = period, segment, action, bins = np.nonzero(sums[0])
        return Histograms(
            tuple(self.actions),
            tuple(self.contexts),
            action,
            segment,
            start[period],
            (start + span[first])[period],
            self.bins[bins],
            sums[0][rows],
            sums[1][rows],
            sums[2][rows],
            np.zeros(DELAY_BINS),
        )

    def build_visit_log(self) -> VisitLog:
        """Every visitor, with the reward earned in the end."""
        log, counts = VisitLog(self.actions, self.contexts), self._get_counts(np.inf).astype(int)
        indices = np.nonzero(counts)
        step, segment, action, bins = (np.repeat(index, counts[indices]) for index in indices)
        log.add(self.times[step], action, segment, self.weights[step, segment, action], self.bins[bins])
        return log

    def _get_counts(self, now: float) -> Floats:
        counts = self.counts[: self.count_steps(now)].copy()
        if len(self.late):
            *index, bins = self.late[self.late[:, 0] <= now, 1:].astype(int).T
            np.add.at(counts, (*index, bins), 1)
            np.add.at(counts, (*index, 0), -1)
        return counts


class _Recorder:
    """Wraps the learner: samples each conversion's reward, records the counts, and applies the operator's actions."""

    def __init__(self, campaign: Campaign, late: list[tuple[float, int, int, int, int]], seed: int) -> None:
        self.campaign, self.late, self.step = campaign, late, 0
        self.learner = create_learner(campaign.setup.learner, campaign.world.initial_actions, seed)
        self.rng = np.random.default_rng([seed, 3])
        self.edges = np.cumsum(list(campaign.setup.rewards.values()))[:-1]

    def probabilities(self, context: Context | None = None) -> dict[str, float]:
        weights = self.learner.probabilities(context)
        progress, (first, second, *_) = self.step / len(self.campaign.times), weights
        if self.campaign.setup.operator and progress > 0.81:
            return {name: float(name == second) for name in weights}
        if self.campaign.setup.operator and 0.23 < progress < 0.47:
            rest = 1 - weights[first]
            return {name: weight / rest * (name != first) for name, weight in weights.items()}
        return weights

    def add_action(self, name: str) -> None:
        self.learner.add_action(name)

    def update(self, action: str, rewards: ArrayLike, context: Context | None, at: float | None) -> None:
        bins = np.asarray(rewards, dtype=int)
        bins *= 1 + self.edges.searchsorted(self.rng.random(len(bins)))
        counts = np.bincount(bins, minlength=len(self.campaign.bins))
        self.campaign.counts[(self.step, *self._get_cell_index(action, context))] = counts
        self.learner.update(action, self.campaign.bins[bins], context, at)

    def convert(self, action: str, reward: float, context: Context | None, at: float, delay: float) -> None:
        chosen = 1 + int(self.edges.searchsorted(self.rng.random()))
        step = int(np.searchsorted(self.campaign.times[: self.step], at))
        self.late.append((at + delay, step, *self._get_cell_index(action, context), chosen))
        self.learner.convert(action, self.campaign.bins[chosen], context, at, delay)

    def _get_cell_index(self, action: str, context: Context | None) -> tuple[int, int]:
        return self.campaign.contexts.index(dict(context or {})), self.campaign.actions.index(action)
