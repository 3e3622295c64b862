"""The model behind every comparison: mean reward = a stratum's base rate × exp(the effect of the action).

Base rates are free, so only visitors of the same stratum are ever compared. Given a stratum's total, the actions'
shares of it are multinomial. Strata come in groups, and an action's effect in a group is a sum of terms, as the
design says: one for the whole campaign, and perhaps one for the segment and some for the time.
"""

from dataclasses import dataclass

import numpy as np

from learner.inference.strata import Strata
from learner.stats.arrays import Floats, Ints, sum_by_label


@dataclass(frozen=True)
class TermPosterior:
    """A normal distribution of the terms, flattened from (term, action)."""

    mean: Floats
    precision: Floats
    log_evidence: float


@dataclass(frozen=True)
class ModelFit:
    """The Laplace approximation of the likelihood at the posterior mode."""

    terms: Floats  # (term, action)
    share: Floats  # (stratum, action): the part of the stratum's conversions that is expected of the action
    information: Floats
    score: Floats  # the gradient of the approximate log likelihood at zero

    def get_posterior(self, spreads: Floats) -> TermPosterior:
        """Return the posterior under a normal prior with the sds `spreads`. Terms with an sd of 0 are omitted."""
        spread = np.repeat(spreads, self.terms.shape[1])
        kept = np.flatnonzero(spread)
        precision = self.information[np.ix_(kept, kept)] + np.diag(spread[kept] ** -2)
        mean = np.linalg.solve(precision, self.score[kept])
        scales = np.linalg.cholesky(precision).diagonal() * spread[kept]
        log_volume = np.log(scales).sum()
        return TermPosterior(np.asarray(mean, float), precision, float(mean @ self.score[kept] / 2 - log_volume))


def fit_model(strata: Strata, group: Ints, design: Floats, spreads: Floats) -> ModelFit:
    """Fit by Newton's method. `group` is each stratum's row of `design`, and `spreads` each column's prior sd."""
    (groups, size), actions = design.shape, strata.count.shape[1]
    totals = strata.conversions.sum(axis=1, keepdims=True)
    pairs = (design[:, :, None] * design[:, None, :]).reshape(groups, -1).T
    prior = np.repeat(spreads**-2, actions)
    diagonal = np.arange(actions)
    terms = np.zeros((size, actions))
    for _ in range(50):
        expected = strata.exposure * np.exp(design @ terms)[group]
        share = expected / (expected @ np.ones((actions, 1)))
        fitted = totals * share
        curvature = sum_by_label(group, -fitted[:, :, None] * share[:, None, :], groups)
        curvature[:, diagonal, diagonal] -= curvature.sum(axis=2)
        blocks = (pairs @ curvature.reshape(groups, -1)).reshape(size, size, actions, actions)
        information = blocks.swapaxes(1, 2).reshape(terms.size, terms.size)
        score = (
            design.T @ sum_by_label(group, strata.conversions - fitted, groups)
        ).ravel() + information @ terms.ravel()
        step = np.linalg.solve(information + np.diag(prior), score).reshape(terms.shape) - terms
        max_step = np.ptp(design @ step, axis=1).max()
        terms = terms + step / max(1, max_step)
        if max_step < 0.01:  # the next step would be about the square of this one
            break
    return ModelFit(terms, share, information, score)
