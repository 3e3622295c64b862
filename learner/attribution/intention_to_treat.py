"""Intention to treat: sales per visitor shown an action, whether or not they became a lead."""

from collections.abc import Mapping
from dataclasses import dataclass

from learner.stats.intervals import Interval, get_score_interval


@dataclass(frozen=True)
class WeightedSums:
    """Sums over one action's visitors: p is the probability it was picked with, y a visitor's sales or revenue.

    The last three need only the visitors who bought.
    """

    inverse: float  # Σ 1/p
    inverse_square: float  # Σ 1/p²
    outcome: float = 0.0  # Σ y/p
    outcome_inverse_square: float = 0.0  # Σ y/p²
    outcome_square: float = 0.0  # Σ y²/p²


def intention_to_treat(sums: Mapping[str, WeightedSums]) -> dict[str, Interval]:
    """Σ(y/p) / Σ(1/p) with a 95% interval, for each action that has visitors.

    It includes sales that would have happened anyway, equally for all actions, so read the differences. It is valid
    only when nearly all sales carry a visitor id, those of people who never submitted the form too.
    """
    buyer_weight = sum(action_sums.outcome_inverse_square for action_sums in sums.values())
    mean_outcome = (
        sum(action_sums.outcome_square for action_sums in sums.values()) / buyer_weight if buyer_weight > 0 else 1.0
    )
    estimates = {}
    for action, action_sums in sums.items():
        if action_sums.inverse > 0:
            mean = action_sums.outcome / action_sums.inverse
            squares = (
                action_sums.outcome_square
                - 2 * mean * action_sums.outcome_inverse_square
                + mean**2 * action_sums.inverse_square
            )
            dispersion = mean_outcome * action_sums.inverse_square / action_sums.inverse**2
            estimates[action] = get_score_interval(
                mean, max(squares, 0) / action_sums.inverse**2, dispersion, minimum=0
            )
    return estimates
