"""The sequential test of the posterior's leader against each rival, for any goal.

The test is frequentist: it uses the stratified model, with no shrinkage of the conversion rates.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from learner.inference.cells import Cells
from learner.inference.decision import Decision
from learner.inference.effects import Effects, estimate_effects
from learner.stats.sequential_test import Contrast

ALPHA = 0.03  # The guarantee is 5%: the likelihood is approximate, and an added action starts a second test.
ALPHA_AFTER_CHANGE = 0.001  # The data chose the window, so the level is stricter.
GROUP_SIZE = 9  # rivals per fit, whose cost is cubic in the action count


@dataclass(frozen=True)
class Comparison:
    """The leader against one rival, which are the columns 0 and `column` of `effects`."""

    rival: int
    effects: Effects
    column: int
    contrast: Contrast


def iterate_comparisons(cells: Cells, decision: Decision, rivals: Sequence[int], alpha: float) -> Iterator[Comparison]:
    """Yield the leader's comparison with each of `rivals`. `cells` must have a positive total reward."""
    worth_mean, worth_covariance = decision.log_worth
    for start in range(0, len(rivals), GROUP_SIZE):
        group = [decision.leader, *rivals[start : start + GROUP_SIZE]]
        effects = estimate_effects(cells.select_actions(group))
        counts = effects.strata.conversions.sum(axis=0) + 0.25
        for column, rival in enumerate(group[1:], 1):
            log_ratio = effects.log_means[0] - effects.log_means[column]
            variance, own_variances = effects.get_difference_variance(0, column), 1 / counts[[0, column]]
            if rival < len(worth_mean):  # A paused action has no worth.
                pair = [decision.leader, rival]
                covariance = worth_covariance[np.ix_(pair, pair)]
                log_ratio += worth_mean[pair[0]] - worth_mean[rival]
                variance += covariance.trace() - 2 * covariance[0, 1]
                own_variances += covariance.diagonal()
            share = own_variances[1] / own_variances.sum()
            yield Comparison(rival, effects, column, Contrast.from_estimate(log_ratio, variance, share, alpha))


def select_window(cells: Cells, decision: Decision) -> tuple[Cells, float]:
    """Return the cells to test and the level: all of them, unless another action led before a detected change."""
    if (changed_at := decision.posterior.changed_at) is not None:
        recent = cells.slice_from(int(np.searchsorted(cells.start, changed_at)))
        comparisons = iterate_comparisons(cells, decision, decision.ranking[1:], ALPHA)
        if recent.reward.any() and any(comparison.contrast.log_ratio < 0 for comparison in comparisons):
            return recent, ALPHA_AFTER_CHANGE
    return cells, ALPHA


def is_leader_settled(cells: Cells, decision: Decision) -> bool:
    window, alpha = select_window(cells, decision)
    comparisons = iterate_comparisons(window, decision, decision.ranking[1:], alpha)
    return all(comparison.contrast.is_significant() for comparison in comparisons)
