"""Bandit policies that allocate visitors to actions, and the statistics around them. See docs/learners.md."""

from collections.abc import Iterable, Mapping
from typing import Any

from learner.inference.element_effects import ElementEffect, OptionEffect
from learner.inference.elements import Elements
from learner.inference.forecast import estimate_required_visitors
from learner.inference.recommendation import Recommendation
from learner.policies.action_pursuit import ActionPursuit
from learner.policies.base import Estimate, Learner
from learner.policies.equal_split import EqualSplit
from learner.policies.exponential_weight import ExponentialWeight
from learner.policies.interval_estimate import IntervalEstimate
from learner.policies.interval_estimate_classic import IntervalEstimateClassic
from learner.policies.optimistic_thompson_sampler import OptimisticThompsonSampler
from learner.policies.random_greedy import RandomGreedy
from learner.policies.reward_comparison import RewardComparison
from learner.policies.soft_max import SoftMax
from learner.policies.thompson_sampler import ThompsonSampler
from learner.policies.upper_confidence_bound_one import UpperConfidenceBoundOne
from learner.policies.upper_confidence_bound_two import UpperConfidenceBoundTwo

__all__ = [
    "LEARNERS",
    "ElementEffect",
    "Estimate",
    "IntervalEstimate",
    "Learner",
    "OptionEffect",
    "Recommendation",
    "create_learner",
    "estimate_required_visitors",
]

LEARNERS: Mapping[str, type[Learner]] = {
    "interval_estimate": IntervalEstimate,
    "interval_estimate_classic": IntervalEstimateClassic,
    "thompson_sampler": ThompsonSampler,
    "optimistic_thompson_sampler": OptimisticThompsonSampler,
    "random_greedy": RandomGreedy,
    "upper_confidence_bound_one": UpperConfidenceBoundOne,
    "upper_confidence_bound_two": UpperConfidenceBoundTwo,
    "soft_max": SoftMax,
    "action_pursuit": ActionPursuit,
    "reward_comparison": RewardComparison,
    "exponential_weight": ExponentialWeight,
    "equal_split": EqualSplit,
}


def create_learner(
    id: str, /, actions: Iterable[str], seed: int | None = 0, *, elements: Elements | None = None, **parameters: Any
) -> Learner:
    """Instantiate the learner `id`. Raises ValueError for an unknown id, an unknown parameter or an invalid value.

    `elements` maps each action that is a combination to its option of each element. It may include paused actions.
    """
    if id not in LEARNERS:
        raise ValueError(f"Unknown learner {id!r}. Valid ids: {', '.join(LEARNERS)}.")
    return LEARNERS[id](actions, seed, elements, **parameters)
