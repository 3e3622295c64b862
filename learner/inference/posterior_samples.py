"""Posterior samples of the mean reward of each epoch, segment and action.

The spread between actions, between segments and over time is unknown, so each sample first draws these
hyperparameters by their marginal likelihood. A posterior is unaffected by the adaptive stopping of an action.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from learner.inference.cells import Cells
from learner.inference.strata import build_strata
from learner.inference.stratified_model import fit_model
from learner.stats.arrays import Floats, Ints, safe_divide, sum_by_label
from learner.stats.intervals import Interval

MAX_STRATA = 40  # few enough that actions served in alternation share a stratum
MAX_EPOCHS = 10  # each has about the same number of visitors
MIN_EPOCH_CONVERSIONS = 30
# Standard deviations of log effects, each with its prior probability. Drift is that of the whole campaign.
ACTION_SPREADS = {0.02: 0.2, 0.25: 0.45, 0.6: 0.35}
STRUCTURES = {(0, 0): 0.4, (0.3, 0): 0.2, (0, 0.8): 0.3, (0.3, 0.8): 0.1}  # (segment, drift)
EXPANSION_SDS = (0.4, 0.15, 0.5)  # the prior at whose mode the likelihood is expanded, once for all priors
TEMPERING_EXPONENT = 0.5  # applied to the marginal likelihoods, so that weak evidence excludes no prior
TAIL_PROBABILITY = 0.01  # on each side of an interval; under 2.5% to allow for misspecification


@dataclass(frozen=True)
class PosteriorSamples:
    epoch: Ints  # of each period
    means: Floats  # (sample, epoch, segment, action)

    def get_total_reward(self, visitors: Floats) -> Floats:
        """Return each sample's expected reward from `visitors` (period, segment, action)."""
        return self.means.reshape(len(self.means), -1) @ sum_by_label(self.epoch, visitors, self.means.shape[1]).ravel()


def sample_mean_rewards(cells: Cells, size: int, rng: np.random.Generator) -> PosteriorSamples:
    """Draw `size` samples. `cells` must have a positive total reward."""
    _, segments, actions = cells.count.shape
    traffic = cells.count.sum(axis=(1, 2))
    target_epochs = np.clip(cells.conversions // MIN_EPOCH_CONVERSIONS, 1, MAX_EPOCHS)
    midpoints = (traffic.cumsum() - traffic / 2) / (traffic.sum() + 1)
    epoch = np.unique(np.floor(midpoints * target_epochs), return_inverse=True)[1]
    epochs = int(epoch[-1]) + 1

    # One row for each epoch and segment. Drift is a random walk, centred so that it adds nothing on average.
    walk = np.tri(epochs, epochs - 1, -1)
    by_time = np.repeat(walk - walk.mean(axis=0), segments, axis=0)
    by_segment = np.tile(np.eye(segments), (epochs, 1))[:, : segments if segments > 1 else 0]
    design = np.hstack([np.ones((epochs * segments, 1)), by_segment, by_time])

    def get_prior_sds(action: float, segment: float, drift: float) -> Floats:
        return np.repeat([action, segment, drift / np.sqrt(epochs)], [1, by_segment.shape[1], epochs - 1])

    strata = build_strata(cells, epoch, MAX_STRATA)
    fitted = fit_model(strata, epoch[strata.period] * segments + strata.segment, design, get_prior_sds(*EXPANSION_SDS))
    priors = [
        (get_prior_sds(action, *structure), ACTION_SPREADS[action] * STRUCTURES[structure])
        for action, structure in itertools.product(ACTION_SPREADS, STRUCTURES)
    ]
    posteriors = [fitted.get_posterior(prior) for prior, _ in priors]
    evidence = np.array([posterior.log_evidence for posterior in posteriors])
    probabilities = np.exp(TEMPERING_EXPONENT * (evidence - evidence.max())) * [
        probability for _, probability in priors
    ]
    prior_indices = np.searchsorted(probabilities.cumsum() / probabilities.sum(), (rng.permutation(size) + 0.5) / size)

    modes, errors = np.zeros((2, size, design.shape[1] * actions))
    for prior_index in np.unique(prior_indices):
        posterior, rows = posteriors[prior_index], np.flatnonzero(prior_indices == prior_index)
        block = np.ix_(rows, np.flatnonzero(np.repeat(priors[prior_index][0], actions)))
        noise = rng.standard_normal((len(posterior.mean), len(rows)))
        modes[block], errors[block] = (
            posterior.mean,
            np.linalg.solve(np.linalg.cholesky(posterior.precision).T, noise).T,
        )
    modes, errors = (design @ terms.reshape(size, -1, actions) for terms in (modes, errors))

    # A rate that rests on few conversions is gamma-distributed rather than log-normal: its cube root is normal.
    errors -= errors @ (strata.conversions.sum(axis=0) / strata.conversions.sum())[:, None]
    roots = np.maximum(1 - errors.var(axis=0) / 9 + errors / 3, 0.1)
    effects = (np.exp(modes) * roots * roots * roots).reshape(size, epochs, segments, actions)
    expected = np.einsum("wesa,esa->wes", effects, sum_by_label(epoch, cells.count, epochs))
    base = safe_divide(sum_by_label(epoch, cells.reward.sum(axis=2), epochs), expected)
    # Sampling error of the campaign's total.
    base *= rng.gamma(cells.conversions + 0.5, 1 / cells.conversions, (size, 1, 1))
    return PosteriorSamples(epoch, base[..., None] * effects)


def get_credible_interval(samples: Floats) -> Interval:
    low, value, high = np.quantile(samples, [TAIL_PROBABILITY, 0.5, 1 - TAIL_PROBABILITY]).tolist()
    return Interval(value, low, high)
