"""The prior: how much actions differ, overall and between segments, and how the base rate varies over time."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from learner.inference.design import Design
from learner.inference.sufficient_statistics import MAX_FIELDS, Segment
from learner.stats.arrays import Floats
from learner.stats.time_units import DAY

# Standard deviations of a lift.
LEVEL_SD = 0.3  # of all cells together
SEGMENT_LEVEL_SD = 0.35  # of all cells of one segment together
ACTION_SDS = {0.27: 0.97, 0.8: 0.03}  # of one action, with each value's probability
SPLIT_SD = 0.25  # of one action in one segment, if segments differ
SPLIT_PROBABILITY = 0.3  # that they do
# The shares of a combination's variance (main effects, pair effects, its own), with each triple's probability.
VARIANCE_SHARES = {(0.85, 0.1, 0.05): 0.9, (0.3, 0.55, 0.15): 0.1}

BASE_RATE_PROBABILITIES = np.array([0.5, 0.15, 0.35])  # that the base rate is constant, autoregressive or seasonal
AUTOREGRESSIVE_SD = 0.3  # of the log base rate
AUTOREGRESSIVE_DAYS = 1.5  # its correlation time
SEASONAL_SDS = {7: 0.25, 3.5: 0.1, 1: 0.15}  # by period in days


def build_base_rate_kernels(times: Floats) -> Floats:
    """Return the covariance of the log base rate between `times`: if autoregressive, and if seasonal."""
    days = (times - times[0]) / DAY
    autoregressive = AUTOREGRESSIVE_SD**2 * np.exp(-np.abs(days[:, None] - days) / AUTOREGRESSIVE_DAYS)
    angles = 2 * np.pi * days[:, None] / list(SEASONAL_SDS)
    waves = np.hstack([np.cos(angles), np.sin(angles)]) * np.tile(list(SEASONAL_SDS.values()), 2)
    return np.array([autoregressive, waves @ waves.T + autoregressive / 16])


@dataclass(frozen=True)
class Prior:
    """A mixture of zero-mean Gaussians over the parameters. Each component's covariance is a weighted sum of `kernels`.

    The kernels are the levels, then one for each of `VARIANCE_SHARES`, then one for each way that segments can differ:
    by each of `fields`, and individually.
    """

    fields: tuple[str, ...]  # the context fields that vary between the segments
    kernels: Floats  # (kernel, parameter, parameter)
    variances: Floats  # (component, kernel)
    probabilities: Floats  # (component,)

    def get_split_variances(self, variances: Floats) -> Floats:
        """Return the part of `variances` (..., kernel) by which segments differ."""
        return variances[..., -len(self.fields) - 1 :]


@lru_cache(maxsize=2)
def build_prior(segments: tuple[Segment, ...], design: Design) -> Prior:
    names = sorted({name for segment in segments for name, _ in segment})
    fields = tuple(name for name in names if len({dict(segment).get(name) for segment in segments}) > 1)[:MAX_FIELDS]
    structure, action_count, size = design.structure, design.action_count, len(design.level_direction)
    is_level = np.arange(design.segment_features.shape[1]) == 0

    def build_kernel(action_block: Floats | float, segment_block: Floats | float) -> Floats:
        kernel = np.zeros((size, size))
        kernel[:action_count, :action_count], kernel[action_count:, action_count:] = action_block, segment_block
        return kernel

    level_variance = LEVEL_SD**2 + SEGMENT_LEVEL_SD**2 * (len(segments) == 1)
    kernels = [build_kernel(level_variance, np.kron(np.eye(len(segments)), np.diag(is_level * SEGMENT_LEVEL_SD**2)))]
    shares = VARIANCE_SHARES if structure.is_combination.any() else {(0.0, 0.0, 1.0): 1.0}
    for main, pair, own in shares:
        similarity = main * structure.main_kernel + pair * structure.pair_kernel + own * np.eye(action_count)
        kernels.append(build_kernel(similarity, 0))
    for matches in np.moveaxis(match_segments(segments, segments, fields), -1, 0):
        kernels.append(build_kernel(0, np.kron(matches, np.diag(~is_level))))

    # Segments are all alike, or differ by one field alone, or (with several fields) in all ways at once.
    way_count = len(fields) + 1
    splits = [*np.eye(way_count)[:-1], *([np.full(way_count, 1 / way_count)] if len(fields) > 1 else [])]
    split_options = [(np.zeros(way_count), 1 - SPLIT_PROBABILITY)]
    split_options += [(split * SPLIT_SD**2, SPLIT_PROBABILITY / len(splits)) for split in splits]
    share_options = zip(np.eye(len(shares)), shares.values(), strict=True)
    variances, probabilities = [], []
    for (sd, p), (share, q), (split, r) in itertools.product(ACTION_SDS.items(), share_options, split_options):
        variances.append([1, *(sd**2 * share), *split])
        probabilities.append(p * q * r)
    return Prior(fields, np.array(kernels), np.array(variances), np.array(probabilities))


@lru_cache(maxsize=256)
def match_segments(rows: Sequence[Segment], columns: Sequence[Segment], fields: tuple[str, ...]) -> Floats:
    """Return (row, column, way): whether two segments have the same value of each of `fields`, and are identical."""
    pairs = [[(dict(row), dict(column)) for column in columns] for row in rows]
    return np.array([[[*(a.get(f) == b.get(f) for f in fields), a == b] for a, b in row] for row in pairs], float)
