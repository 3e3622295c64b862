"""Each action's mean reward over all the campaign's visitors, adjusted for period and segment."""

import math
from dataclasses import dataclass

import numpy as np

from learner.inference.cells import Cells
from learner.inference.strata import Strata, build_strata
from learner.inference.stratified_model import ModelFit, fit_model
from learner.stats.arrays import Floats, sum_by_label
from learner.stats.intervals import Z_SCORE, Interval

FLAT_PRIOR_SD = 2.5  # of log effects; only keeps the estimate of an action with no reward finite
SEGMENT_SPREAD = 0.25  # of an action's log effect from one segment to the next, if segments differ at all
SEGMENT_BAYES_FACTOR = 2  # the Bayes factor from which segments are taken to differ
DRIFT_SD = 0.25  # of an action's log effect over the campaign, too small to detect as a change


@dataclass(frozen=True)
class Effects:
    cells: Cells
    strata: Strata
    log_means: Floats  # of each action's mean reward
    covariance: Floats

    def get_difference_variance(self, one: int, other: int) -> float:
        """Return the variance of the difference between two log means."""
        return float(self.covariance[one, one] + self.covariance[other, other] - 2 * self.covariance[one, other])

    def get_mean_interval(self, action: int) -> Interval:
        """Return the mean with the score interval of a Poisson count that has the same relative error."""
        half_width = (
            Z_SCORE * math.sqrt(self.covariance[action, action] + DRIFT_SD**2 * self._get_drift_exposure(action)) / 2
        )
        value, factor = math.exp(self.log_means[action]), (half_width + math.hypot(1, half_width)) ** 2
        if not self.cells.reward[..., action].any():
            return Interval(0.0, 0.0, value * factor)
        return Interval(value, value / factor, value * factor)

    def _get_drift_exposure(self, action: int) -> float:
        """Return the fraction of a random walk's variance between the action's traffic and the campaign's."""
        traffic, served = self.cells.count.sum(axis=(1, 2)), self.cells.count[..., action].sum(axis=1)
        cumulative_difference = served.cumsum() / max(served.sum(), 1) - traffic.cumsum() / traffic.sum()
        return float(cumulative_difference**2 @ traffic / traffic.sum())


def estimate_effects(cells: Cells) -> Effects:
    """Pool the segments unless they differ; if they do, weight each by its traffic."""
    strata = build_strata(cells)
    segments = cells.count.shape[1]
    design, spreads = np.ones((segments, 1)), np.array([FLAT_PRIOR_SD])
    fitted = fit_model(strata, strata.segment, design, spreads)
    if segments > 1 and _get_segment_log_bayes_factor(strata, fitted, segments) > math.log(SEGMENT_BAYES_FACTOR):
        design, spreads = np.hstack([design, np.eye(segments)]), np.append(spreads, [SEGMENT_SPREAD] * segments)
        fitted = fit_model(strata, strata.segment, design, spreads)

    effect = np.exp(design @ fitted.terms)[strata.segment]
    expected = strata.count * effect
    per_effect = 1 / expected.sum(axis=1, keepdims=True)
    rewards = effect * per_effect * (strata.reward.sum(axis=1) * strata.count.sum(axis=1))[:, None]
    reward_shares = rewards / rewards.sum(axis=0)

    # The delta method: a term moves its own action's mean, and the other way the base rate of every action.
    direct = np.eye(len(strata.dispersion)) - (expected * per_effect)[:, None, :]
    jacobian = np.einsum(
        "sab,sj->ajb", sum_by_label(strata.segment, reward_shares[:, :, None] * direct, segments), design
    )
    jacobian = jacobian.reshape(len(jacobian), -1)
    level_variance = strata.reward.sum(axis=0) @ strata.dispersion / strata.reward.sum() ** 2
    covariance = jacobian @ np.linalg.solve(fitted.get_posterior(spreads).precision, jacobian.T) + level_variance
    return Effects(cells, strata, np.log(rewards.sum(axis=0) / cells.count.sum()), covariance)


def _get_segment_log_bayes_factor(strata: Strata, pooled: ModelFit, segments: int) -> float:
    """Return the log Bayes factor for per-segment terms, from the residuals of the `pooled` fit."""
    fitted = strata.conversions.sum(axis=1, keepdims=True) * pooled.share
    identity = np.eye(fitted.shape[1])
    curvature = sum_by_label(strata.segment, fitted[:, :, None] * (identity - pooled.share[:, None, :]), segments)
    residuals = sum_by_label(strata.segment, strata.conversions - fitted, segments)[:, :, None]
    system = identity + SEGMENT_SPREAD**2 * curvature
    explained = SEGMENT_SPREAD**2 * (residuals * np.linalg.solve(system, residuals)).sum()
    # The segments' terms absorb part of the common effect, which lowers its complexity penalty.
    common = [np.linalg.solve(system, curvature).sum(axis=0), curvature.sum(axis=0)] + identity / FLAT_PRIOR_SD**2
    correction = np.diff(np.linalg.slogdet(common)[1])[0]
    return float(explained - np.linalg.slogdet(system)[1].sum() + correction) / 2
