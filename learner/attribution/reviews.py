"""The qualified leads per lead of each action, from the sales model with a qualification in the role of a sale.

Only reviewed leads are evidence. Qualifying may take longer than disqualifying, which would bias a young cohort's
reviewed leads, so each outcome gets a delay curve and disqualifications are weighted by the ratio of the maturities.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from learner.attribution.delay_curve import BIN_EDGES, get_bin_exposure
from learner.attribution.evidence import SalesEvidence
from learner.attribution.funnel import Cohorts, Funnel, Sales
from learner.attribution.worth import lead_worth
from learner.inference.elements import Elements
from learner.stats.arrays import Floats, Ints, Mask, safe_divide

_MIN_MATURITY = 0.01


@dataclass(frozen=True)
class Reviews:
    """One row for each reviewed lead."""

    action: Ints  # index into the actions
    at: Floats  # Unix time of the lead
    delay: Floats  # seconds from the lead to its review
    is_qualified: Mask


def estimate_qualified_worth(
    actions: Sequence[str], cohorts: Cohorts, reviews: Reviews, elements: Elements | None = None
) -> dict[str, tuple[float, float]]:
    """Return the share of leads that qualify as {action: (mean, sd)}, for `set_worth`.

    `cohorts` count all leads, reviewed or not. An action without reviews gets the campaign's mean. Every worth is
    (1, 0) until there are both qualified and disqualified leads.
    """
    if reviews.is_qualified.all() or not reviews.is_qualified.any() or not len(cohorts.action):
        return dict.fromkeys(actions, (1.0, 0.0))
    cohorts = replace(cohorts, known=np.zeros_like(cohorts.leads))
    exposure = _estimate_exposure(tuple(actions), cohorts, reviews)
    visitors, leads = (
        np.bincount(cohorts.action, counts, len(actions)) for counts in (cohorts.visitors, cohorts.leads)
    )
    # One mature cohort per action, with the action's own lead rate.
    zeros = np.zeros(len(actions))
    mature = Cohorts(np.arange(len(actions)), zeros, zeros, safe_divide(visitors * exposure, leads), exposure, zeros)
    immediate = replace(reviews, at=np.zeros_like(reviews.at), delay=np.zeros_like(reviews.delay))
    funnel = Funnel(tuple(actions), mature, _build_sales(immediate, reviews.is_qualified), window=1.0, as_of=2.0)
    return lead_worth(funnel, "sales", elements)


def _estimate_exposure(actions: tuple[str, ...], cohorts: Cohorts, reviews: Reviews) -> Floats:
    """Return, per action, the effective number of leads that its qualified leads so far came from."""
    starts, first, period = np.unique(cohorts.start, return_index=True, return_inverse=True)
    review_period = np.maximum(np.searchsorted(starts, reviews.at, side="right") - 1, 0)
    shape = len(actions), len(starts)

    def sum_cells(action: Ints, period_index: Ints, counts: Floats | Mask) -> Floats:
        return np.bincount(action * shape[1] + period_index, counts, shape[0] * shape[1]).reshape(shape) * 1.0

    # Leads are censored at the last review, so a team that stops reviewing changes no estimate.
    as_of = float((reviews.at + reviews.delay).max()) + 0.001
    window = max(as_of - min(float(starts[0]), float(reviews.at.min())), 1.0)
    counts, pending_per_review = [], []
    for outcome in (reviews.is_qualified, ~reviews.is_qualified):
        evidence = SalesEvidence(Funnel(actions, cohorts, _build_sales(reviews, outcome), window, as_of))
        elapsed = get_bin_exposure(as_of - cohorts.end[first], as_of - starts, BIN_EDGES * evidence.horizon)
        pending_per_review.append(1 / np.maximum(elapsed @ evidence.curve.mass, _MIN_MATURITY) - 1)
        counts.append(sum_cells(reviews.action, review_period, outcome))
    (qualified, disqualified), (qualified_pending, disqualified_pending) = counts, pending_per_review

    # No more reviews can be pending in a period than it has unreviewed leads.
    unreviewed = np.maximum(sum_cells(cohorts.action, period, cohorts.leads) - qualified - disqualified, 0)
    pending = qualified * qualified_pending + disqualified * disqualified_pending
    scale = np.minimum(safe_divide(unreviewed.sum(axis=0), pending.sum(axis=0)), 1)
    weight = (1 + scale * disqualified_pending) / (1 + scale * qualified_pending)
    return np.asarray((qualified + disqualified * weight).sum(axis=1))


def _build_sales(reviews: Reviews, selected: Mask) -> Sales:
    count = int(selected.sum())
    columns = reviews.at[selected], reviews.delay[selected], np.ones(count), np.zeros(count, dtype=bool)
    return Sales(reviews.action[selected], np.arange(count), *columns)
