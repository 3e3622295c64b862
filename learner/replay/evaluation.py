"""Off-policy evaluation: the reward that another policy would have earned from a campaign's logged visitors.

Each policy is simulated on the log's traffic, with mean rewards sampled from the posterior. Rejection sampling of the
logged visitors would keep as few as one in 200 at the floor weight, and so understate a learner's speed by that factor.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from learner import Learner, create_learner
from learner.inference.cells import Cells
from learner.inference.liveness import estimate_live_shares, get_equal_split_weights
from learner.inference.posterior_samples import PosteriorSamples, get_credible_interval, sample_mean_rewards
from learner.replay.visit_log import VisitLog
from learner.stats.arrays import Floats
from learner.stats.intervals import Interval

SAMPLE_COUNT = 1000
RUN_COUNT = 30  # simulations of a learner, each with its own posterior sample
MARGIN_SDS = 2.5  # standard deviations of the runs: Student's 2.05, plus an allowance for skew
MAX_REFRESHES = 80  # of a learner's weights in one run
MIN_BATCH_SIZE = 100  # visitors between two refreshes


@dataclass(frozen=True)
class Replay:
    visitors: int  # visitors covered by the estimate
    left_out: int  # visitors who arrived while the replayed action was not live
    logged: float  # the observed reward of `visitors`
    earned: Interval  # their expected reward under the policy
    change: Interval  # `earned` minus the expected reward of their logged actions


def replay_action(log: VisitLog, action: str) -> Replay:
    """Evaluate always serving `action`, over the periods in which it was live."""
    cells = _get_rewarded_cells(log)
    served = [log.actions[index] for index in cells.served_actions]
    if action not in served:
        raise ValueError(f"The log has no visitor who was shown {action!r}. Valid actions: {', '.join(served)}.")
    index = log.actions.index(action)
    live = estimate_live_shares(cells)[:, index]
    return _replay_weights(cells, live[:, None] * (np.arange(len(log.actions)) == index))


def replay_equal_split(log: VisitLog) -> Replay:
    """Evaluate an equal split among the actions live in each period."""
    cells = _get_rewarded_cells(log)
    return _replay_weights(cells, get_equal_split_weights(estimate_live_shares(cells)))


def replay_learner(log: VisitLog, id: str, /, seed: int = 0, **parameters: Any) -> Replay:
    """Evaluate the learner `id` from an empty state, on the actions live in each period, with no reward delay."""
    create_learner(id, log.actions, seed, **parameters)  # Validates `id` and `parameters` early.
    cells, rng = _get_rewarded_cells(log), np.random.default_rng(seed)
    samples = sample_mean_rewards(cells, RUN_COUNT, rng)
    batches = _split_into_batches(cells, samples)
    earned = np.zeros(RUN_COUNT)
    for run, means in enumerate(samples.means):
        learner = create_learner(id, log.actions, seed + run, **parameters)
        earned[run] = sum(_simulate_batch(learner, log, batch, means[batch.epoch], rng) for batch in batches)

    def get_interval(runs: Floats, minimum: float = -np.inf) -> Interval:
        value, margin = float(runs.mean()), MARGIN_SDS * float(runs.std(ddof=1))
        return Interval(value, max(value - margin, minimum), value + margin)

    change = get_interval(earned - samples.get_total_reward(cells.count))
    return Replay(round(cells.count.sum()), 0, float(cells.reward.sum()), get_interval(earned, minimum=0), change)


def _get_rewarded_cells(log: VisitLog) -> Cells:
    cells = log.cells
    if not cells.reward.any():
        raise ValueError("No visitor in the log has earned a reward, so there is nothing to replay.")
    return cells


def _replay_weights(cells: Cells, weights: Floats) -> Replay:
    """Evaluate `weights` (period, action). A period whose weights sum to less than 1 is partly left out."""
    samples = sample_mean_rewards(cells, SAMPLE_COUNT, np.random.default_rng(0))
    covered = weights.sum(axis=1)[:, None, None]
    earned = samples.get_total_reward(cells.count.sum(axis=2, keepdims=True) * weights[:, None, :])
    visitors = round((cells.count * covered).sum())
    return Replay(
        visitors=visitors,
        left_out=round(cells.count.sum()) - visitors,
        logged=float((cells.reward * covered).sum()),
        earned=get_credible_interval(earned),
        change=get_credible_interval(earned - samples.get_total_reward(cells.count * covered)),
    )


@dataclass(frozen=True)
class _Batch:
    at: float
    epoch: int
    live: list[int]
    visitors: list[int]  # of each segment


def _split_into_batches(cells: Cells, samples: PosteriorSamples) -> list[_Batch]:
    """Split the traffic into batches, smallest at the start, where a learner's weights change fastest."""
    traffic = np.vstack([np.zeros(cells.count.shape[1]), cells.count.sum(axis=2).cumsum(axis=0)])
    cumulative_visitors = traffic.sum(axis=1)
    live_shares = estimate_live_shares(cells)
    live = live_shares >= live_shares.max(axis=1, keepdims=True) / 2
    sizes = np.maximum(np.diff(cumulative_visitors[-1] * np.linspace(0, 1, MAX_REFRESHES + 1) ** 2), MIN_BATCH_SIZE)
    changes = np.flatnonzero(np.diff(np.column_stack([samples.epoch, live]), axis=0).any(axis=1)) + 1
    boundaries = np.r_[0, sizes.cumsum().round(), cumulative_visitors[changes], cumulative_visitors[-1]]
    boundaries = np.minimum(boundaries, cumulative_visitors[-1])
    edges = np.unique(boundaries)
    visitors = np.diff([np.interp(edges, cumulative_visitors, column).round() for column in traffic.T]).T.astype(int)
    midpoints = (edges[1:] + edges[:-1]) / 2
    periods = np.searchsorted(cumulative_visitors, midpoints) - 1
    times = np.interp(midpoints, cumulative_visitors, [cells.start[0], *cells.end])
    return [
        _Batch(float(at), int(samples.epoch[period]), np.flatnonzero(live[period]).tolist(), row.tolist())
        for at, period, row in zip(times, periods, visitors, strict=True)
    ]


def _simulate_batch(learner: Learner, log: VisitLog, batch: _Batch, means: Floats, rng: np.random.Generator) -> float:
    """Let `learner` allocate `batch` and observe its rewards. Return the expected reward of its weights."""
    live = [log.actions[action] for action in batch.live]
    for name in live:
        if name not in learner.actions:
            learner.add_action(name)
    for name in learner.actions:
        if name not in live:
            learner.remove_action(name)

    size, expected = log.rewards.mean(), 0.0
    present = [segment for segment, visitors in enumerate(batch.visitors) if visitors]
    # All weights are read before any update, as between two refreshes.
    for segment, probabilities in [(segment, learner.probabilities(log.segments[segment])) for segment in present]:
        weights, mean = np.array([probabilities[name] for name in live]), means[segment, batch.live]
        expected += batch.visitors[segment] * float(weights @ mean)
        counts = rng.multinomial(batch.visitors[segment], weights / weights.sum())
        conversions = rng.binomial(counts, np.minimum(mean / size, 1))
        for action in np.flatnonzero(counts):
            rewards = np.zeros(counts[action])
            sizes = log.rewards[rng.integers(len(log.rewards), size=conversions[action])] * max(mean[action] / size, 1)
            rewards[rng.choice(len(rewards), len(sizes), replace=False)] = sizes
            learner.update(live[action], rewards, log.segments[segment], batch.at)
    return expected
