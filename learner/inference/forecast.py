"""The visitors needed until the recommendation is ready: the median over simulated continuations of the campaign."""

import numpy as np

from learner.inference.decision import MIN_CONVERSIONS, Decision, get_max_expected_loss
from learner.stats.arrays import Floats
from learner.stats.gaussian import Gaussian, get_expected_improvement

PATH_COUNT = 400
MAX_CONTENDERS = 100  # Only the actions with the largest expected improvement are simulated.
GROWTH = 0.12  # Each simulated batch adds this share to the conversions.
MAX_BATCHES = 120
TYPICAL_SD = 0.25  # of the actions' log rates, before any data
OVERLAP_EXPONENT = 0.5  # of the initial ratio of the exact to the approximate loss, which scales the latter
# The default learner's information per visitor, relative to the simulated top-two sampling. It explores less later on.
EARLY_EFFICIENCY, LATE_EFFICIENCY = 0.75, 0.35
EARLY_CONVERSIONS = 350


def estimate_required_visitors(action_count: int, conversion_rate: float, *, is_equal_split: bool = False) -> int:
    """Return the median visitors until a new campaign of `action_count` ordinary actions has a ready recommendation."""
    if not isinstance(action_count, int) or action_count < 1:
        raise ValueError(f"action_count must be a positive integer, not {action_count!r}.")
    if not 0 < conversion_rate < 1:
        raise ValueError(f"conversion_rate must be between 0 and 1, not {conversion_rate!r}.")
    if action_count == 1:
        return 0
    count = min(action_count, MAX_CONTENDERS)
    prior = Gaussian(np.zeros(count), TYPICAL_SD**2 * np.eye(count))
    samples = prior.get_samples()
    loss = float((samples.max(axis=0) - samples).mean())
    variances = np.full(count, TYPICAL_SD**2)
    conversions = _simulate_conversions(prior, variances, 0, loss, get_max_expected_loss(count), is_equal_split)
    conversions = max(conversions * action_count / count, MIN_CONVERSIONS)
    return round_visitors(max(conversions * (1 - conversion_rate), 1) / conversion_rate)


def estimate_remaining_visitors(decision: Decision, is_equal_split: bool) -> int:
    if decision.is_ready:
        return 0
    conversions = 0.0
    if decision.expected_loss >= decision.max_expected_loss:
        mean, covariance = decision.log_values
        variances = decision.log_values.get_relative_variances()
        improvement = get_expected_improvement(mean.max() - mean, np.sqrt(variances + variances[decision.leader]))
        improvement[decision.leader] = np.inf
        kept = np.argsort(-improvement)[:MAX_CONTENDERS]
        shared = (covariance.diagonal() - variances).mean()
        values = Gaussian(mean[kept], covariance[np.ix_(kept, kept)] - shared)
        loss, limit = decision.expected_loss, decision.max_expected_loss
        conversions = _simulate_conversions(values, variances[kept], decision.conversions, loss, limit, is_equal_split)
        conversions *= len(mean) / len(kept) if is_equal_split else 1
    return round_visitors(max(conversions * decision.visitors_per_conversion, decision.missing_visitors))


def round_visitors(visitors: float) -> int:
    """Round to two significant digits, and to at least 10."""
    return int(float(f"{max(visitors, 10):.2g}"))


def _simulate_conversions(
    values: Gaussian, variances: Floats, conversions: float, expected_loss: float, max_loss: float, is_equal_split: bool
) -> float:
    """Return the median further conversions until the expected loss is below `max_loss`.

    Each path updates independent normal posteriors, and takes the loss as the sum of the rivals' expected
    improvements. That sum exceeds the exact `expected_loss`, less so as rivals drop out, and is scaled accordingly.
    """
    rng, paths = np.random.default_rng(0), np.arange(PATH_COUNT)
    correlation = np.clip(values.covariance / np.sqrt(np.outer(variances, variances)), -1, 1)
    np.fill_diagonal(correlation, 1)
    sharing = np.maximum(correlation, 0) ** 2  # what a conversion of one action tells about another
    mean, variance = np.tile(values.mean, (PATH_COUNT, 1)), np.tile(variances, (PATH_COUNT, 1))
    is_ready, added = np.zeros(PATH_COUNT, bool), 0.0
    for batch in range(MAX_BATCHES):
        leader = mean.argmax(axis=1)
        sd = np.sqrt(variance + variance[paths, leader, None])
        improvement = get_expected_improvement(mean[paths, leader, None] - mean, sd) + 1e-300
        improvement[paths, leader] = 0
        loss = improvement.sum(axis=1)
        if not batch:
            scale = (expected_loss / loss[0]) ** OVERLAP_EXPONENT
        is_ready |= (loss * scale < max_loss) & (batch > 0)
        if is_ready.mean() >= 0.5:
            break
        weights = improvement / loss[:, None] / 2
        weights[paths, leader] = 0.5
        efficiency = EARLY_EFFICIENCY if conversions + added < EARLY_CONVERSIONS else LATE_EFFICIENCY
        is_equal = is_equal_split or len(variances) == 2
        weights = np.full_like(weights, 1 / len(variances)) if is_equal else weights * efficiency
        size = GROWTH * (added + max(conversions / 4, MIN_CONVERSIONS))
        updated = 1 / (1 / variance + size * weights @ sharing)
        noise = rng.standard_normal((PATH_COUNT // 2, len(variances)))
        mean += np.sqrt(np.maximum(variance - updated, 0)) * np.vstack([noise, -noise])
        variance, added = updated, added + size
    return added / (1 + GROWTH / 2)  # the middle of the last batch
