"""Deterministic computations on a multivariate normal distribution."""

from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from learner.stats.arrays import Floats
from learner.stats.intervals import Z_SCORE, Interval

VARIATE_COUNT = 1024
PRIMES = (2, 3, 5, 7, 11, 13, 17, 19)
MAX_LOG = 50  # keeps exp() finite on degenerate data


class Gaussian(NamedTuple):
    mean: Floats
    covariance: Floats

    def apply_matrix(self, matrix: Floats) -> Gaussian:
        """Return the distribution of `matrix @ x`."""
        return Gaussian(matrix @ self.mean, matrix @ self.covariance @ matrix.T)

    def get_relative_variances(self) -> Floats:
        """Return the variances without the component that all coordinates share, which cannot change their order."""
        size = len(self.mean)
        shared = 1 / np.linalg.solve(self.covariance + 1e-10 * np.eye(size), np.ones(size)).sum()
        return np.asarray(np.maximum(self.covariance.diagonal() - shared, 1e-12))

    def get_samples(self) -> Floats:
        """Return samples (coordinate, sample) from fixed variates, so that equal inputs give equal results."""
        eigenvalues, eigenvectors = np.linalg.eigh(self.covariance)
        root = (eigenvectors * np.sqrt(np.maximum(eigenvalues, 0))) @ eigenvectors.T
        return np.asarray(self.mean[:, None] + root @ _get_standard_variates(len(root)))

    def get_exp_intervals(self, offset: float = 0) -> list[Interval]:
        """Return the median and 95% interval of exp(x) + `offset` for each coordinate x."""
        margins = Z_SCORE * np.sqrt(np.maximum(self.covariance.diagonal(), 0))
        ends = np.exp(np.minimum([self.mean, self.mean - margins, self.mean + margins], 2 * MAX_LOG)) + offset
        return [Interval(*row) for row in ends.T.tolist()]


@lru_cache(maxsize=8)
def _get_standard_variates(size: int) -> Floats:
    """Return antithetic quasi-random standard normal variates, whitened to an exact identity covariance."""
    count = max(VARIATE_COUNT, 2 * size)
    uniforms = np.random.default_rng(0).random((size, count))
    uniforms[: len(PRIMES)] = np.outer(np.sqrt(PRIMES[:size]), np.arange(1, count + 1)) % 1  # Richtmyer's sequence
    variates = get_normal_quantiles(count)[uniforms.argsort().argsort()]
    whitened = np.linalg.solve(np.linalg.cholesky(variates @ variates.T / count + 1e-9 * np.eye(size)), variates)
    return np.hstack([whitened, -whitened], dtype=float)


def get_normal_quantiles(count: int) -> Floats:
    """Return the midpoint quantiles of `count` equally probable slices of the standard normal distribution."""
    return np.array([NormalDist().inv_cdf((index + 0.5) / count) for index in range(count)])


def get_argmax_probabilities(samples: Floats) -> Floats:
    """Return how often each row of `samples` holds its column's maximum."""
    return np.asarray(np.bincount(samples.argmax(axis=0), minlength=len(samples)) / samples.shape[1])


def get_normal_density(z: Floats) -> Floats:
    return np.asarray(np.exp(-z * z / 2) / np.sqrt(2 * np.pi))


def get_expected_improvement(gap: Floats, sd: Floats) -> Floats:
    """Return E[max(x, 0)] for x ~ N(-`gap`, `sd`²) with `gap` >= 0, within 3%. It avoids importing scipy's erf."""
    z = gap / sd
    return np.asarray(sd * get_normal_density(z) / (1 + 1.17 * z + 0.77 * z * z))
