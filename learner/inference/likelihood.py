"""Gaussian likelihoods of the current parameters, under each hypothesis about the past.

A hypothesis has a base-rate model (constant, autoregressive or seasonal) and an event: none, a *change* (the action
effects were redrawn at some step) or a *shift* (the base rate jumped). Each is linear-Gaussian, so it is exact.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from learner.inference.design import Design
from learner.inference.evidence import Evidence
from learner.inference.priors import build_base_rate_kernels
from learner.stats.arrays import Floats, Ints, Mask

SHIFT_SD = 0.8  # of the log base rate's jump


class Event(IntEnum):
    NONE = 0
    CHANGE = 1
    SHIFT = 2


class Likelihood(NamedTuple):
    """exp(constant + score·x − x·precision·x / 2) of the parameters x, stacked along the leading axes."""

    precision: Floats
    score: Floats
    constant: Floats

    def select_rows(self, *indices: Ints | Mask | slice) -> Likelihood:
        return Likelihood(*(part[indices] for part in self))

    def integrate_prior(self, covariance: Floats) -> Floats:
        """Return the log marginal likelihood under a zero-mean prior with `covariance`."""
        system = np.eye(self.score.shape[-1]) + self.precision @ covariance
        mean = (covariance @ np.linalg.solve(system, self.score[..., None]))[..., 0]
        return np.asarray(self.constant + ((mean * self.score).sum(axis=-1) - np.linalg.slogdet(system)[1]) / 2)


def compute_window_likelihoods(evidence: Evidence, design: Design, steps: Ints, basis: Floats | None) -> Likelihood:
    """Return likelihoods (base-rate model, window) with the base rate's path integrated out.

    The windows are the whole campaign, then the part from each of `steps`, then the part before each. With a `basis`
    (parameter, coordinate), they are likelihoods of the coordinates.
    """
    (precision, score), step_count = evidence.gaussian, len(evidence.times)
    is_later = np.arange(step_count) >= np.append(0, steps)[:, None]
    windows = np.concatenate([is_later, ~is_later[1:]]).astype(float)
    precisions = design.project_precisions(np.tensordot(windows, precision, 1))
    scores, couplings = design.project_scores(np.tensordot(windows, score, 1)), design.project_scores(precision)
    if basis is not None:
        precisions, scores, couplings = basis.T @ precisions @ basis, scores @ basis, couplings @ basis

    root = np.sqrt(precision.sum(axis=(1, 2))[:, None] + 1e-12)
    totals = np.column_stack([couplings, score.sum(axis=(1, 2))]) / root
    joint = np.eye(step_count) + root * build_base_rate_kernels(evidence.times) * root.T
    # A Cholesky factor conditions each step on the earlier ones. So one factor serves every window that starts at the
    # first step, and one of the reversed steps serves every window that ends at the last.
    factors = np.linalg.cholesky(np.array([joint[:, ::-1, ::-1], joint]))
    backward, forward = np.linalg.solve(factors, np.array([totals[::-1], totals])[:, None])
    log_diagonals = np.log(factors.diagonal(axis1=-2, axis2=-1))
    after, before = windows[: len(is_later)], windows[len(is_later) :]
    whitened = [_sum_outer_products(after, backward[:, ::-1]), _sum_outer_products(before, forward)]
    absorbed = _sum_outer_products(windows, totals) - np.concatenate(whitened, axis=1)
    log_volumes = np.concatenate([log_diagonals[0, :, ::-1] @ after.T, log_diagonals[1] @ before.T], axis=1)
    parts = (
        [precisions[None], precisions - absorbed[..., :-1, :-1]],
        [scores[None], scores - absorbed[..., -1, :-1]],
        [np.zeros((1, len(windows))), absorbed[..., -1, -1] / 2 - log_volumes],
    )
    return Likelihood(*(np.concatenate(part) for part in parts))


def combine_windows(
    windows: Likelihood, hypotheses: Ints, covariance: Floats, levels: Floats, level_direction: Floats
) -> Likelihood:
    """Return the likelihood of each row of `hypotheses`: (base-rate model, event, index of the event's step).

    `levels` is the part of the prior `covariance` that a change leaves as it was.
    """
    model, event, step = hypotheses.T
    combined = windows.select_rows(model, np.where(event == Event.NONE, 0, 1 + step))
    for kind in (Event.CHANGE, Event.SHIFT):
        if (mask := event == kind).any():
            before = windows.select_rows(model[mask], 1 + windows.score.shape[1] // 2 + step[mask])
            is_change = kind == Event.CHANGE
            earlier = _apply_change(before, covariance, levels) if is_change else _apply_shift(before, level_direction)
            for total, part in zip(combined, earlier, strict=True):
                total[mask] += part
    return combined


def _sum_outer_products(windows: Floats, rows: Floats) -> Floats:
    return np.asarray((windows[:, None] * rows.mT[..., None, :, :]) @ rows[..., None, :, :])


def _apply_shift(earlier: Likelihood, direction: Floats) -> Likelihood:
    """Integrate out a jump of the base rate, which leaves only the differences between cells."""
    column, score = earlier.precision @ direction, earlier.score @ direction
    precision = column @ direction + SHIFT_SD**-2
    return Likelihood(
        earlier.precision - column[..., None] * (column / precision[..., None])[..., None, :],
        earlier.score - column * (score / precision)[..., None],
        earlier.constant + (score**2 / precision - np.log(precision * SHIFT_SD**2)) / 2,
    )


def _apply_change(earlier: Likelihood, covariance: Floats, levels: Floats) -> Likelihood:
    """Integrate out the earlier parameters, which share only the `levels` with the current ones."""
    identity = np.eye(len(covariance))
    # Given the current parameters x, the earlier ones have the mean x @ retained and the covariance `residual`.
    retained = np.linalg.solve(covariance + 1e-6 * identity, levels)
    residual = covariance - levels @ retained
    solved = solve_dual(earlier, residual)
    precision, score = retained @ solved[..., :-1] @ retained.T, solved[..., -1] @ retained.T
    return Likelihood(precision, score, earlier.integrate_prior(residual))


def solve_dual(likelihood: Likelihood, covariance: Floats) -> Floats:
    """Return (I + precision @ `covariance`)⁻¹ @ [precision, score], which needs no inverse of the prior `covariance`.

    With the result [M, v], the posterior mean is covariance @ v and its covariance is covariance − covariance @ M @
    covariance.
    """
    system = np.eye(len(covariance)) + likelihood.precision @ covariance
    return np.linalg.solve(system, np.concatenate([likelihood.precision, likelihood.score[..., None]], axis=-1))
