"""Hierarchical shrinkage of Poisson rates toward the campaign's rate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import gammaln

from learner.stats.arrays import Floats, safe_divide

# Candidate coefficients of variation of the actions' true rates, and their prior probabilities.
_SPREADS = np.array([0.02, 0.1, 0.2, 0.35, 0.55, 0.8])
_SPREAD_PROBABILITIES = np.array([0.25, 0.05, 0.1, 0.15, 0.25, 0.2])
_NODES = np.linspace(-3, 3, 7)  # quadrature nodes for the campaign's log rate, in standard errors


@dataclass(frozen=True)
class PosteriorRates:
    """Each action's rate. `sd` excludes the uncertainty of the campaign's level, which does not affect a ranking."""

    mean: Floats
    relative_sd: Floats

    @property
    def sd(self) -> Floats:
        return self.mean * self.relative_sd

    def multiply_by(self, other: PosteriorRates) -> PosteriorRates:
        return PosteriorRates(self.mean * other.mean, np.hypot(self.relative_sd, other.relative_sd))


def shrink_rates(
    counts: Floats, exposure: Floats, patterns: Floats | None = None, spreads: Floats = _SPREADS
) -> PosteriorRates:
    """Return posterior rates for Poisson `counts`, under a gamma prior of unknown mean and spread.

    Each row of `patterns` is an equally probable hypothesis for the relative prior means. The default is equal means.
    """
    if not (counts * exposure).any():
        return PosteriorRates(np.ones_like(counts), np.full_like(counts, np.sqrt(_SPREAD_PROBABILITIES @ spreads**2)))
    # Axes: pattern, spread, campaign's level, action.
    pattern = np.ones((1, 1, 1, len(counts))) if patterns is None else patterns[:, None, None]
    shape = spreads[:, None, None] ** -2
    pooled = counts.sum() / _sum_actions(exposure * pattern)
    damping = 1 / (1 + pooled * exposure * pattern / shape)
    damped = _sum_actions(damping * exposure * pattern)
    error = (pooled * damped + 1) ** -0.5
    prior_rate = pattern * _sum_actions(damping * counts) / damped * np.exp(error * _NODES[:, None])

    posterior_shape, expected = shape + counts, prior_rate * exposure
    log_likelihood = _sum_actions(
        gammaln(posterior_shape)
        - gammaln(shape)
        + counts * np.log(prior_rate / shape)
        - posterior_shape * np.log1p(expected / shape)
    )
    weight = np.exp(log_likelihood - log_likelihood.max()) * _SPREAD_PROBABILITIES[:, None, None] * error

    def get_posterior_mean(values: Floats) -> Floats:
        return np.asarray((weight * values).sum(axis=(0, 1, 2)) / weight.sum())

    rate = prior_rate * posterior_shape / (shape + expected)
    relative = np.log(rate) - np.log(rate).mean(axis=-1, keepdims=True)
    variance = get_posterior_mean(1 / posterior_shape + (relative - get_posterior_mean(relative)) ** 2)
    return PosteriorRates(get_posterior_mean(rate), np.sqrt(variance))


def shrink_rates_by_option(
    counts: Floats, exposure: Floats, options: Sequence[Mapping[str, str]], patterns: Floats | None = None
) -> PosteriorRates:
    """Like `shrink_rates`, but a combination's rate is the product of a factor for its page and one for each option.

    `options` has each action's option of each element. Combinations of the same elements belong to one page.
    """
    if not any(options):
        return shrink_rates(counts, exposure, patterns)
    pages = [tuple(sorted(chosen)) or index for index, chosen in enumerate(options)]
    elements = dict.fromkeys(element for chosen in options for element in chosen)
    factors: list[Sequence[object]] = [pages, *([chosen.get(element) for chosen in options] for element in elements)]
    rates, spreads = PosteriorRates(np.ones_like(counts), np.zeros_like(counts)), _SPREADS
    for labels in factors:
        levels = [level for level in dict.fromkeys(labels) if level is not None]
        members = np.array([[label == level for label in labels] for level in levels], float)
        level_patterns = None if patterns is None else patterns @ members.T / members.sum(axis=1)
        factor = shrink_rates(members @ counts, members @ (exposure * rates.mean), level_patterns, spreads)
        mean = factor.mean @ members + 1 - members.sum(axis=0)
        rates = rates.multiply_by(PosteriorRates(mean, factor.relative_sd @ members * (len(levels) > 1)))
        spreads = _SPREADS / np.sqrt(max(map(len, options)))
    return rates


def _sum_actions(values: Floats) -> Floats:
    return np.asarray(values.sum(axis=-1, keepdims=True))


def get_reliability(counts: Floats, exposure: Floats, added_variance: Floats) -> Floats:
    """Return the factor for `counts` and `exposure` that accounts for `added_variance` beyond Poisson noise."""
    # Averaged with the campaign's rate, or a count that is low by chance would also be down-weighted.
    signal = (counts + counts.sum() * exposure / exposure.sum()) / 2
    return safe_divide(signal, signal + added_variance)
