"""Which action to keep, and the figures that support it. All but `settled` come from the weights' posterior."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from learner.histograms import Context
from learner.inference.comparison import is_leader_settled
from learner.inference.decision import MIN_CONVERSIONS, Decision
from learner.inference.element_effects import ElementEffect, estimate_element_effects
from learner.inference.forecast import estimate_remaining_visitors, estimate_required_visitors
from learner.inference.model import RewardModel
from learner.inference.priors import ACTION_SDS
from learner.stats.arrays import softmax
from learner.stats.gaussian import Gaussian, get_argmax_probabilities
from learner.stats.intervals import Interval

EQUIVALENT_LOSS = 0.02  # The runner-up is as good as the leader if keeping it instead is expected to lose less.
SEGMENT_WINNER_Z = 1.65  # standard deviations by which a segment's winner must beat the overall leader there
ASSUMED_RATE = 0.05  # for `more_visitors`, before the first visitor


@dataclass(frozen=True)
class Recommendation:
    """Values are rewards per visitor, times their worth if that is set. Dictionaries cover the live actions."""

    action: str | None  # the leader; None before the first reward
    status: Literal["collecting", "ready", "equivalent", "single"]
    is_ready: bool  # False only while "collecting"
    expected_loss: float  # of keeping only `action`, as a share of the best action's value
    more_visitors: int  # the median further visitors until `is_ready`; 0 if it is
    chance_best: dict[str, float]
    runner_up: str | None = None
    lift: Interval | None = None  # of `action` over `runner_up`, the ratio of their `rates` less 1
    rates: dict[str, Interval] = field(default_factory=dict)  # each action's value on the same visitors
    settled: bool = False  # `action` has also beaten every rival in the sequential test
    since: float | None = None  # the Unix time of the last change in the actions' results, if there was one
    segment_winners: tuple[tuple[Context, str], ...] = ()  # segments in which another action wins, largest first
    elements: dict[str, ElementEffect] = field(default_factory=dict)


def build_recommendation(model: RewardModel, is_equal_split: bool = False) -> Recommendation:
    actions, decision = model.live_actions, model.get_decision()
    if decision is None:
        return _build_prior_recommendation(model, is_equal_split)
    rates = dict(zip(actions, _estimate_rates(decision), strict=True))
    if len(actions) == 1:
        return Recommendation(actions[0], "single", True, 0.0, 0, {actions[0]: 1.0}, rates=rates)

    leader, runner_up = decision.ranking[:2]
    identity = np.eye(len(actions))
    (lift,) = decision.log_values.apply_matrix(identity[[leader]] - identity[[runner_up]]).get_exp_intervals(offset=-1)
    settled = decision.is_ready and is_leader_settled(model.get_cells(), decision)
    is_equivalent = not settled and decision.get_expected_loss(runner_up) < EQUIVALENT_LOSS
    return Recommendation(
        action=actions[leader],
        status="collecting" if not decision.is_ready else "equivalent" if is_equivalent else "ready",
        is_ready=decision.is_ready,
        expected_loss=decision.expected_loss,
        more_visitors=estimate_remaining_visitors(decision, is_equal_split),
        chance_best=dict(zip(actions, get_argmax_probabilities(decision.samples).tolist(), strict=True)),
        runner_up=actions[runner_up],
        lift=lift,
        rates=rates,
        settled=settled,
        since=decision.posterior.changed_at,
        segment_winners=_find_segment_winners(decision),
        elements=estimate_element_effects(decision),
    )


def _build_prior_recommendation(model: RewardModel, is_equal_split: bool) -> Recommendation:
    actions, count = model.live_actions, len(model.live_actions)
    if count == 1:
        return Recommendation(actions[0], "single", True, 0.0, 0, {actions[0]: 1.0})
    structure = model.get_structure()
    samples = Gaussian(np.zeros(count), min(ACTION_SDS) ** 2 * structure.main_kernel[:count, :count]).get_samples()
    expected_loss = float(-np.expm1(samples - samples.max(axis=0)).mean())
    # Combinations need about the visitors of as many ordinary actions as they have free main effects.
    effective_count = min(count, max(structure.features.shape[1] + 1, 2))
    rate = 1 / (1 / ASSUMED_RATE + float(model.statistics.sums[..., 0].sum()))
    more_visitors = estimate_required_visitors(effective_count, rate, is_equal_split=is_equal_split)
    return Recommendation(None, "collecting", False, expected_loss, more_visitors, dict.fromkeys(actions, 1 / count))


def _estimate_rates(decision: Decision) -> list[Interval]:
    """Return each action's value on the visitors since the newest ordinary action joined.

    The values are scaled so that, weighted by the actions' traffic, they equal the observed reward per visitor.
    """
    evidence, count = decision.posterior.evidence, len(decision.actions)
    first_steps = evidence.expected[..., :count].any(axis=1).argmax(axis=0) * ~decision.is_combination
    remaining = evidence.observed.sum(axis=(1, 2))[::-1].cumsum()
    window = evidence.slice_from(min(int(first_steps.max()), max(int((remaining >= MIN_CONVERSIONS).sum()) - 1, 0)))
    conversions = max(window.observed.sum(), 0.5)
    observed_rate = evidence.rate * conversions / max(window.segment_traffic.sum(), 1e-9)

    lifts = decision.posterior.get_overall_lifts()
    log_traffic = np.log(window.expected.sum(axis=(0, 1)) / (window.expected.sum() + 1e-300) + 1e-300)
    log_average = np.logaddexp.reduce(log_traffic + lifts.mean)
    relative = lifts.apply_matrix(np.eye(len(lifts.mean))[:count] - softmax(log_traffic + lifts.mean))
    mean = lifts.mean[:count] - max(log_average, lifts.mean.min()) + np.log(observed_rate)
    return decision.add_worth(Gaussian(mean, relative.covariance + 1 / conversions)).get_exp_intervals()


def _find_segment_winners(decision: Decision) -> tuple[tuple[Context, str], ...]:
    posterior, leader, winners = decision.posterior, decision.leader, []
    if posterior.split_probability > 0.5:
        for index in np.argsort(-posterior.evidence.segment_traffic).tolist():
            mean, covariance = decision.add_worth(decision.get_lifts(posterior.segments[index]))
            best = int(mean.argmax())
            variance = covariance[best, best] + covariance[leader, leader] - 2 * covariance[best, leader]
            if best != leader and (mean[best] - mean[leader]) ** 2 > SEGMENT_WINNER_Z**2 * variance:
                winners.append((dict(posterior.segments[index]), decision.actions[best]))
    return tuple(winners)
