"""95% intervals."""

import math
from dataclasses import dataclass

# A bandit stops serving an action after a low run of rewards, so the usual 1.96 standard errors undercover.
Z_SCORE = 2.2


@dataclass(frozen=True)
class Interval:
    """An estimate and its 95% interval. All three are finite."""

    value: float
    low: float
    high: float


def get_wilson_interval(successes: float, count: float) -> Interval:
    if count <= 0:
        return Interval(0.0, 0.0, 1.0)
    rate = successes / count
    center = (successes + Z_SCORE**2 / 2) / (count + Z_SCORE**2)
    margin = Z_SCORE * math.sqrt(successes * (1 - rate) + Z_SCORE**2 / 4) / (count + Z_SCORE**2)
    return Interval(rate, min(max(center - margin, 0.0), rate), max(min(center + margin, 1.0), rate))


def get_score_interval(value: float, variance: float, dispersion: float, minimum: float = -math.inf) -> Interval:
    """Return the score interval of a total whose variance grows by `dispersion` per unit of its true value."""
    center = value + Z_SCORE**2 * dispersion / 2
    margin = Z_SCORE * math.sqrt(variance + (Z_SCORE * dispersion / 2) ** 2)
    return Interval(float(value), float(max(min(center - margin, value), minimum)), float(center + margin))
