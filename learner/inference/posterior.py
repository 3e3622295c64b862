"""The posterior of the lifts: one Gaussian, moment-matched over the prior's components and the hypotheses."""

from dataclasses import dataclass

import numpy as np

from learner.inference.design import Design
from learner.inference.evidence import Evidence
from learner.inference.likelihood import Event, combine_windows, compute_window_likelihoods, solve_dual
from learner.inference.priors import BASE_RATE_PROBABILITIES, LEVEL_SD, Prior, build_prior, match_segments
from learner.inference.sufficient_statistics import Segment
from learner.stats.arrays import Floats, Ints, softmax
from learner.stats.gaussian import Gaussian
from learner.stats.time_units import DAY

SHIFT_ODDS = 0.1  # of a shift at any step of the campaign, against no event
CHANGE_ODDS = 0.2  # likewise; a younger campaign has had less time for a change, and gets a proportional share
MATURE_DAYS, MATURE_CONVERSIONS = 45, 1500  # Either one gives the full CHANGE_ODDS.
TRUNCATION_PROBABILITY = 0.99  # Above this probability of a change, earlier steps are dropped and the rest is refitted.
MAX_CHANGES = 4
AGE_BAND_RATIO = 3  # One candidate step is taken from each band of ages. The bands grow by this factor.
MIN_HYPOTHESIS_PROBABILITY = 1e-3
MAX_EXACT_PARAMETERS = 100  # A larger model weighs its hypotheses in a subspace, and fits only the likeliest.
SUBSPACE_SIZE = 64


@dataclass(frozen=True)
class Posterior:
    evidence: Evidence  # since the last certain change
    segments: tuple[Segment, ...]
    design: Design
    fields: tuple[str, ...]
    split_variances: Floats  # the prior variance of each way that segments differ, averaged over the components
    parameters: Gaussian
    split_probability: float  # that actions perform differently in different segments
    varying_base_probability: float  # that the base rate is not constant
    changed_at: float | None  # the time of the last change, if one is more likely than not

    def get_segment_lifts(self, segment: Segment) -> Gaussian:
        """Return the actions' lifts in `segment`. An unobserved one is predicted from those that share its fields."""
        if segment in self.segments:
            return self._mix_segments(np.array([other == segment for other in self.segments], float))
        observed = match_segments(self.segments, self.segments, self.fields) @ self.split_variances
        cross = match_segments((segment,), self.segments, self.fields)[0] @ self.split_variances
        weights = np.linalg.solve(observed + 1e-9 * np.eye(len(observed)), cross)
        mean, covariance = self._mix_segments(weights)
        features = self.design.structure.features
        return Gaussian(mean, covariance + (self.split_variances.sum() - weights @ cross) * features @ features.T)

    def get_overall_lifts(self) -> Gaussian:
        """Return the actions' lifts, with each segment weighted by its share of the reward."""
        rewards = self.evidence.expected.sum(axis=(0, 2)) + 1e-300
        return self._mix_segments(rewards / rewards.sum())

    def _mix_segments(self, weights: Floats) -> Gaussian:
        (mean, covariance), count, features = self.parameters, self.design.action_count, self.design.segment_features
        if not features.size:
            return self.parameters
        mix = np.kron(weights, np.eye(features.shape[1]))
        cross = features @ (mix @ covariance[count:, :count])
        within = features @ (mix @ covariance[count:, count:] @ mix.T) @ features.T
        return Gaussian(
            mean[:count] + features @ (mix @ mean[count:]), covariance[:count, :count] + cross + cross.T + within
        )


def fit_posterior(evidence: Evidence, segments: tuple[Segment, ...], design: Design) -> Posterior:
    prior, changed_at = build_prior(segments, design), None
    is_exact = len(design.level_direction) <= MAX_EXACT_PARAMETERS
    age = max(np.ptp(evidence.times) / DAY / MATURE_DAYS, evidence.observed.sum() / MATURE_CONVERSIONS)
    event_odds = {Event.CHANGE: CHANGE_ODDS * min(age + 1e-9, 1), Event.SHIFT: SHIFT_ODDS}
    for change_count in range(1, MAX_CHANGES + 1):
        steps, step_probabilities = _find_candidate_steps(evidence, design)
        hypotheses, prior_odds = _list_hypotheses(event_odds, step_probabilities)
        basis, kernels, direction = None, prior.kernels, design.level_direction
        if not is_exact:
            basis, projection = _find_informed_subspace(evidence, design, prior)
            kernels, direction = projection.T @ kernels @ projection, direction @ projection
        windows = compute_window_likelihoods(evidence, design, steps, basis)

        whole = windows.select_rows(slice(None), slice(1))
        log_evidence = whole.integrate_prior(np.tensordot(prior.variances, kernels, 1))
        components = softmax(log_evidence + np.log(BASE_RATE_PROBABILITIES[:, None] * prior.probabilities)).sum(axis=0)
        variances = components @ prior.variances
        covariance = np.tensordot(variances, kernels, 1)
        likelihoods = combine_windows(windows, hypotheses, covariance, kernels[0], direction)
        probabilities = softmax(likelihoods.integrate_prior(covariance) + np.log(prior_odds))

        change = np.bincount(hypotheses[:, 2], probabilities * (hypotheses[:, 1] == Event.CHANGE))
        if change.sum() > 0.5:
            changed_at = float(evidence.times[steps[change.argmax()]])
        if change.sum() < TRUNCATION_PROBABILITY or change_count == MAX_CHANGES:
            break
        evidence = evidence.slice_from(steps[change.argmax()])

    varying_base_probability = float(probabilities @ (hypotheses[:, 0] > 0))
    if is_exact:
        is_likely = probabilities > MIN_HYPOTHESIS_PROBABILITY
        likelihoods, probabilities = likelihoods.select_rows(is_likely), probabilities[is_likely]
    else:
        hypotheses, probabilities = _select_representatives(hypotheses, probabilities)
        has_event = hypotheses[:, 1] != Event.NONE
        used, hypotheses[has_event, 2] = np.unique(hypotheses[has_event, 2], return_inverse=True)
        windows = compute_window_likelihoods(evidence, design, steps[used], None)
        covariance = np.tensordot(variances, prior.kernels, 1)
        likelihoods = combine_windows(windows, hypotheses, covariance, prior.kernels[0], design.level_direction)

    solved, probabilities = solve_dual(likelihoods, covariance), probabilities / probabilities.sum()
    average = np.tensordot(probabilities, solved, 1)
    deviations = solved[..., -1] - average[:, -1]
    reduction = average[:, :-1] - (probabilities * deviations.T) @ deviations  # Disagreement adds to the variance.
    return Posterior(
        evidence=evidence,
        segments=segments,
        design=design,
        fields=prior.fields,
        split_variances=prior.get_split_variances(variances),
        parameters=Gaussian(covariance @ average[:, -1], covariance - covariance @ reduction @ covariance),
        split_probability=float(components @ prior.get_split_variances(prior.variances).any(axis=1)),
        varying_base_probability=varying_base_probability,
        changed_at=changed_at,
    )


def _find_candidate_steps(evidence: Evidence, design: Design) -> tuple[Ints, Floats]:
    """Return the likeliest step for an event in each band of ages, and the prior probability that each represents.

    The scan treats each segment's options as independent, so that the exact model need not try every step.
    """
    if len(evidence.times) < 2:
        return np.zeros(0, int), np.zeros(0)
    precision, score = (np.cumsum(part @ design.structure.indicators, axis=0) for part in evidence.gaussian)
    precisions = np.array([precision[:-1], precision[-1] - precision[:-1]]) + LEVEL_SD**-2
    scores = np.array([score[:-1], score[-1] - score[:-1]])
    sizes = evidence.expected.sum(axis=(1, 2))
    share = (sizes[1:] + sizes[:-1]) / (2 * sizes.sum() + 1e-300) + 1e-12
    log_odds = (scores**2 / precisions - np.log(precisions)).sum(axis=(0, 2, 3)) / 2 + np.log(share)
    band = np.log(np.arange(len(log_odds), 0, -1) + 1) // np.log(AGE_BAND_RATIO)
    by_band = np.where(band == np.arange(band[-1], band[0] + 1)[:, None], log_odds, -np.inf)
    best = by_band.argmax(axis=1)
    return best + 1, share[best] * np.exp(by_band - log_odds[best, None]).sum(axis=1)


def _list_hypotheses(event_odds: dict[Event, float], step_probabilities: Floats) -> tuple[Ints, Floats]:
    """Return rows of (base-rate model, event, index of the event's step), and their prior odds."""
    events = [(Event.NONE, 0, 1.0)]
    events += [(event, i, odds * p) for event, odds in event_odds.items() for i, p in enumerate(step_probabilities)]
    rows = [(model, event, step) for model in range(len(BASE_RATE_PROBABILITIES)) for event, step, _ in events]
    return np.array(rows), np.outer(BASE_RATE_PROBABILITIES, [odds for _, _, odds in events]).ravel()


def _select_representatives(hypotheses: Ints, probabilities: Floats) -> tuple[Ints, Floats]:
    """Return the likeliest hypothesis of each group, with the group's probability.

    The groups are: a varying base rate, a change, a shift, and none of these.
    """
    groups = np.where(hypotheses[:, 1] == Event.NONE, hypotheses[:, 0] > 0, 1 + hypotheses[:, 1])
    totals = np.bincount(groups, probabilities)
    likely = np.flatnonzero(totals > MIN_HYPOTHESIS_PROBABILITY)
    return hypotheses[((groups == likely[:, None]) * probabilities).argmax(axis=1)], totals[likely]


def _find_informed_subspace(evidence: Evidence, design: Design, prior: Prior) -> tuple[Floats, Floats]:
    """Return the directions in which the data are most precise relative to the prior, as (basis, projection).

    Both have the shape (parameter, coordinate), and projection.T @ basis is the identity.
    """
    covariance = np.tensordot(prior.probabilities @ prior.variances, prior.kernels, 1)
    root = np.linalg.cholesky(covariance + 1e-8 * np.eye(len(covariance)))
    precision = design.project_precisions(evidence.gaussian[0].sum(axis=0, keepdims=True))[0]
    directions = np.linalg.eigh(root.T @ precision @ root)[1][:, -SUBSPACE_SIZE:]
    return root @ directions, np.linalg.solve(root.T, directions)
