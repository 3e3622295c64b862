"""The sequential test's result in full: the leader's lift, the adjusted means and the visitors needed to settle it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from learner.histograms import Histograms
from learner.inference import sentences
from learner.inference.cells import Cells
from learner.inference.comparison import Comparison, iterate_comparisons, select_window
from learner.inference.conversion_rates import conversion_rates
from learner.inference.effects import estimate_effects
from learner.inference.forecast import round_visitors
from learner.inference.liveness import DEFAULT_FLOOR
from learner.inference.model import RewardModel
from learner.stats.arrays import Floats
from learner.stats.gaussian import get_argmax_probabilities
from learner.stats.intervals import Interval

MIN_RANKED_CONVERSIONS = 3  # observed, or expected at the campaign's rate, before an action is named
MAX_MORE_VISITORS = 1_000_000  # or ten times the visitors so far, if that is more


@dataclass(frozen=True)
class Verdict:
    sentence: str
    leader: str | None = None
    runner_up: str | None = None
    settled: bool = False
    lift: Interval | None = None  # of the leader over the runner-up: 0.25 is 25% more
    more_visitors: int | None = None  # to settle it at the recent weights; None if settled or above the maximum
    more_visitors_if_split: int | None = None  # the same under an equal split
    chance_best: dict[str, float] = field(default_factory=dict)  # of every live action
    means: dict[str, Interval] = field(default_factory=dict)  # of every action that has visitors
    since: float | None = None  # if the ranking changed: the Unix time from which the figures count


def judge(histograms: Histograms, live: Sequence[str], now: float, unit: str = "leads") -> Verdict:
    """Rank the `live` actions by mean reward. `unit` is the sentence's name for the reward."""
    live = list(dict.fromkeys(live))
    names = list(dict.fromkeys([*live, *histograms.actions]))
    model = RewardModel(live or names)
    model.load_histograms(histograms, now)
    cells = model.get_cells()
    verdict = Verdict(
        sentence=sentences.describe_no_leader(live, int(cells.count.sum()), bool(cells.reward.any()), unit),
        leader=live[0] if len(live) == 1 else None,
        chance_best={name: 1 / len(live) for name in live},
    )
    if not cells.reward.any() or (decision := model.get_decision()) is None:
        rates = conversion_rates(histograms)
        return replace(verdict, means={names[action]: rates[names[action]] for action in cells.served_actions})

    window, alpha = select_window(cells, decision)
    leader, paused = decision.leader, range(len(decision.actions), len(names))
    comparisons = list(iterate_comparisons(window, decision, [*decision.ranking[1:], *paused], alpha))
    means = {each.rival: each.effects.get_mean_interval(each.column) for each in comparisons}
    means[leader] = (comparisons[0].effects if comparisons else estimate_effects(window)).get_mean_interval(0)
    verdict = replace(verdict, means={names[action]: means[action] for action in window.served_actions})
    if len(live) < 2:
        return verdict
    chances = get_argmax_probabilities(decision.samples).tolist()
    verdict = replace(verdict, chance_best=dict(zip(live, chances, strict=True)))

    comparisons = comparisons[: len(live) - 1]
    ranked = [each for each in comparisons if _has_enough_conversions(each, each.column)]
    if not ranked or not _has_enough_conversions(ranked[0], 0) or not means[leader].value:
        return verdict
    unbeaten = [each for each in comparisons if not each.contrast.is_significant()]
    equal_weights = np.full(len(names), 1 / len(live))
    recent_weights = np.maximum(_get_recent_weights(window), DEFAULT_FLOOR * equal_weights)
    verdict = replace(
        verdict,
        leader=names[leader],
        runner_up=names[ranked[0].rival],
        settled=not unbeaten,
        lift=ranked[0].contrast.get_lift_interval(),
        more_visitors=_estimate_visitors_to_settle(unbeaten, leader, recent_weights),
        more_visitors_if_split=_estimate_visitors_to_settle(unbeaten, leader, equal_weights),
        since=None if window is cells else float(window.start[0]),
    )
    return replace(verdict, sentence=sentences.describe_ranking(verdict, [names[c.rival] for c in unbeaten], unit))


def _has_enough_conversions(comparison: Comparison, column: int) -> bool:
    cells = comparison.effects.cells
    expected = cells.count[..., column].sum() * cells.reward.sum() / cells.count.sum()
    reward = max(cells.reward[..., column].sum(), expected)
    return bool(reward >= MIN_RANKED_CONVERSIONS * comparison.effects.strata.dispersion[column])


def _estimate_visitors_to_settle(unbeaten: Sequence[Comparison], leader: int, weights: Floats) -> int | None:
    """Return the visitors needed under `weights` if the estimates hold; None if settled or above the maximum."""
    visitors = 0.0
    for comparison in unbeaten:
        effects, columns = comparison.effects, [0, comparison.column]
        # A rival with a low mean has a large variance but also a large gap, so floor its mean at half the leader's.
        floor = effects.log_means[0] - np.log(2)
        log_means = np.maximum(effects.log_means[columns], floor)
        means = np.exp(log_means)
        variance = (effects.strata.dispersion[columns] / means / weights[[leader, comparison.rival]]).sum()
        visitors = max(visitors, comparison.contrast.get_missing_information() * variance)
        if visitors > max(MAX_MORE_VISITORS, 10 * effects.cells.count.sum()):
            return None
    return round_visitors(visitors) if unbeaten else None


def _get_recent_weights(cells: Cells) -> Floats:
    """Return each action's share of the periods that hold the latest quarter of the visitors."""
    cumulative = cells.count.sum(axis=1)[::-1].cumsum(axis=0)
    totals = cumulative.sum(axis=1)
    period = np.searchsorted(totals, totals[-1] / 4)
    return np.asarray(cumulative[period] / totals[period])
