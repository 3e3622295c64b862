"""Validation of the arguments of the public API."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from learner.histograms import Context
from learner.stats.arrays import Floats

MAX_REWARD = 1e15  # above any price in any currency, and far below the overflow of a sum of squares
MAX_TIME = 1e11  # seconds (the year 5138), which rejects a time in milliseconds


def validate_rewards(rewards: ArrayLike) -> Floats:
    try:
        values = np.asarray(rewards, dtype=float).ravel()
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"Rewards must be numbers: {error}.") from error
    if values.size and not (values.min() >= 0 and values.max() <= MAX_REWARD):
        bad = values[~((values >= 0) & (values <= MAX_REWARD))][0]
        raise ValueError(f"A reward must be a number from 0 to {MAX_REWARD:g}, not {bad}.")
    return values


def validate_context(context: Context | None) -> Context:
    if context is not None and not isinstance(context, Mapping):
        raise ValueError(f"A context must be a mapping such as {{'source': 'ads'}}, not {context!r}.")
    return context or {}


def validate_seconds(name: str, seconds: float | None) -> None:
    if seconds is not None and not (isinstance(seconds, int | float | np.number) and 0 <= seconds <= MAX_TIME):
        raise ValueError(f"{name} must be a number of seconds from 0 to {MAX_TIME:g}, not {seconds!r}.")


def validate_elements(elements: Mapping[str, Mapping[str, str]] | None) -> dict[str, dict[str, str]]:
    """Return a copy of `elements` without the actions that have no options."""
    if elements is not None and not isinstance(elements, Mapping):
        raise ValueError(f"elements must map each action to its options, not be a {type(elements).__name__}.")
    for action, options in (elements or {}).items():
        if not isinstance(options, Mapping) or not all(
            isinstance(x, str) for x in (action, *options, *options.values())
        ):
            raise ValueError(f"The options of {action!r} must be strings such as {{'headline': 'a'}}, not {options!r}.")
    return {action: dict(options) for action, options in (elements or {}).items() if options}


def validate_worth(worth: Mapping[str, tuple[float, float]]) -> dict[str, tuple[float, float]]:
    for name, (mean, sd) in worth.items():
        if not (math.isfinite(mean) and 0 <= sd < math.inf):
            raise ValueError(f"The worth of {name!r} needs a finite mean and sd of 0 or more, not {mean}, {sd}.")
    return {name: (float(mean), float(sd)) for name, (mean, sd) in worth.items()}
