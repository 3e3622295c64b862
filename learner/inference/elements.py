"""The similarity of actions that are combinations of the same elements' options."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from learner.stats.arrays import Floats, Ints, Mask

type Elements = Mapping[str, Mapping[str, str]]  # action -> element -> option
type Combination = tuple[tuple[str, str], ...]  # sorted (element, option) pairs; empty for an ordinary action


@dataclass(frozen=True, eq=False)
class ActionStructure:
    """Kernels (action, action) with a unit diagonal. An ordinary action is similar only to itself."""

    options: list[tuple[str, str]]  # the (element, option) of the first columns of `indicators`
    indicators: Floats  # (action, option), followed by one column for each ordinary action
    is_combination: Mask
    groups: Ints  # of each action. Combinations of the same elements share one, and an ordinary action has its own.
    main_kernel: Floats  # the share of options that two actions have in common
    pair_kernel: Floats  # the share of pairs of options
    features: Floats  # (action, feature): a minimal factor of the centered `main_kernel`


@lru_cache(maxsize=8)
def build_structure(combinations: tuple[Combination, ...]) -> ActionStructure:
    options = list(dict.fromkeys(option for combination in combinations for option in combination))
    is_combination, identity = np.array([bool(combination) for combination in combinations]), np.eye(len(combinations))
    has_option = np.array([[option in combination for option in options] for combination in combinations], float)
    indicators = np.hstack([has_option, identity[:, ~is_combination]])

    shared = indicators @ indicators.T
    # An action with fewer than two elements has one pair, which it shares with no other action.
    pairs = np.maximum(shared * (shared - 1) / 2, identity)
    scaled = indicators / np.sqrt(shared.diagonal())[:, None]
    vectors, singular_values, _ = np.linalg.svd(scaled - scaled.mean(axis=0), full_matrices=False)
    features = (vectors * singular_values)[:, singular_values > 1e-6]
    pair_kernel = pairs / np.sqrt(np.outer(pairs.diagonal(), pairs.diagonal()))
    names = [tuple(dict(combination)) or index for index, combination in enumerate(combinations)]
    groups = np.array([names.index(name) for name in names], np.int64)
    return ActionStructure(options, indicators, is_combination, groups, scaled @ scaled.T, pair_kernel, features)


def get_combination(elements: Elements, action: str) -> Combination:
    return tuple(sorted(elements.get(action, {}).items()))
