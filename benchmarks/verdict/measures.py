"""Compare one simulated campaign's verdict with the ground truth."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from benchmarks.verdict.campaigns import Campaign
from learner.inference.comparison import is_leader_settled
from learner.inference.model import RewardModel
from learner.replay import Replay, replay_action, replay_equal_split, replay_learner
from learner.stats.arrays import Floats, safe_divide
from learner.verdict import Interval, conversion_rates, gain_over_equal_split, imbalance, judge

Checks = dict[str, list[bool]]


def find_first_winner(campaign: Campaign, looks: Iterable[float]) -> tuple[int, float] | None:
    """Return the first action to pass the sequential test behind `settled`, and the visitors until then."""
    for now in looks:
        histograms, live = campaign.get_histograms(now), campaign.get_live_actions(now)
        model = RewardModel([campaign.actions[action] for action in live])
        model.load_histograms(histograms, now)
        if (decision := model.get_decision()) and len(live) > 1 and is_leader_settled(model.get_cells(), decision):
            return live[decision.leader], float(histograms.count.sum())
    return None


def find_first_warning(campaign: Campaign, looks: Iterable[float]) -> float | None:
    """The visitors counted when the imbalance warning is first raised."""
    tables = map(campaign.get_histograms, looks)
    return next((float(table.count.sum()) for table in tables if imbalance(table)), None)


def drop_visits(campaign: Campaign, action: int, share: float, seed: int) -> None:
    """Drop visits to one action from the counts. The learner has already run, and its rates would be the same."""
    counts = campaign.counts[:, :, action]
    counts[:] = np.random.default_rng([seed, 4]).binomial(counts.astype(int), 1 - share)


def is_covered(interval: Interval, truth: float) -> bool:
    return bool(interval.low - 1e-9 <= truth <= interval.high + 1e-9)


def check_intervals(campaign: Campaign, now: float) -> Checks:
    """Whether each interval that the dashboard would show at `now` holds its true value."""
    table = campaign.get_histograms(now)
    steps, names = campaign.count_steps(now), campaign.actions
    visitors, live = campaign.counts[:steps].sum(axis=3), campaign.weights[:steps] > 0
    traffic = visitors.sum(axis=2, keepdims=True)
    rates = campaign.rates[:steps]
    if delay := campaign.setup.scenario.delay_hours * 3600:
        rates = rates * -np.expm1((campaign.times[:steps, None, None] - now) / delay)

    observed_rates = safe_divide((visitors * rates).sum(axis=(0, 1)), visitors.sum(axis=(0, 1)))
    gain = ((visitors - traffic * live / live.sum(axis=2, keepdims=True)) * rates).sum()
    verdict = judge(table, [names[action] for action in campaign.get_live_actions(now)], now)
    counted = traffic * (campaign.times[:steps, None, None] >= (verdict.since or 0))
    means = dict(zip(names, (counted * rates).sum(axis=(0, 1)) / counted.sum() * campaign.size, strict=True))
    checks = {
        "rate": [is_covered(*pair) for pair in zip(conversion_rates(table).values(), observed_rates, strict=True)],
        "mean": [is_covered(interval, means[name]) for name, interval in verdict.means.items()],
        "gain": [is_covered(gain_over_equal_split(table), gain)],
        "lift": [],
    }
    if verdict.lift and verdict.leader and verdict.runner_up:
        checks["lift"] = [is_covered(verdict.lift, means[verdict.leader] / means[verdict.runner_up] - 1)]
    return checks


def check_replay(campaign: Campaign, learners: Iterable[str] = ()) -> Checks:
    """Whether replay's intervals hold the truth. A learner's truth is a run of its own in the same world."""
    log, visitors, live = campaign.build_visit_log(), campaign.counts.sum(axis=3), campaign.weights > 0
    means = campaign.rates * campaign.size
    traffic = visitors.sum(axis=2, keepdims=True)
    actual = (visitors * means).sum(axis=2)
    checks: Checks = {"fixed action": []}
    for action, name in enumerate(campaign.actions):
        replay, truth = replay_action(log, name), (traffic * means * live)[..., action].sum()
        change = truth - (actual * live[..., action]).sum()
        checks["fixed action"] += [is_covered(replay.earned, truth), is_covered(replay.change, change)]

    def check_policy(replay: Replay, weights: Floats) -> list[bool]:
        truth = (traffic * weights * means).sum()
        return [is_covered(replay.earned, truth), is_covered(replay.change, truth - actual.sum())]

    checks["equal split"] = check_policy(replay_equal_split(log), live / live.sum(axis=2, keepdims=True))
    for id in learners:
        setup = replace(campaign.setup, learner=id)
        checks[id] = check_policy(replay_learner(log, id), Campaign(setup, campaign.world.seed, replicate=1).weights)
    return checks
