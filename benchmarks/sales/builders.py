"""Constructors shared by the simulated campaigns."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from learner import create_learner
from learner.policies.interval_estimate import IntervalEstimate
from learner.sales import DAY, Cohorts
from learner.stats.arrays import Ints


def create_default_learner(pages: Sequence[str]) -> IntervalEstimate:
    learner = create_learner("interval_estimate", actions=pages)
    assert isinstance(learner, IntervalEstimate)
    return learner


def build_daily_cohorts(page: Ints, day: Ints, *counts: ArrayLike) -> Cohorts:
    """`counts` are the visitors, leads and known leads."""
    return Cohorts(page, *np.array([day * DAY, (day + 1) * DAY, *counts], dtype=float))
