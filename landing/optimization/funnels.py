"""Builds the learner's `Funnel` from a campaign's bins and sales, and its `Reviews`."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from landing.campaigns.models import Campaign
from landing.leads.models import QUALIFIED_STAGES, Review
from landing.rewards import periods
from landing.rewards.bins import Bins
from landing.sales.arrays import SalesArrays
from learner.sales import Baseline, Cohorts, Funnel, Reviews, Sales

MAX_REVIEWS = 20_000  # The latest ones are read; more would slow each fit, and add no precision that matters.


def build_funnel(campaign: Campaign, arrays: SalesArrays, bins: Bins, actions: list[str], now: float) -> Funnel:
    """Include `actions` and every other action with visitors or sales, since all inform the delay curve."""
    actions, cohorts = _build_cohorts(bins, [*actions, *arrays.actions])
    renumbered = np.array([actions.index(action) for action in arrays.actions], dtype=np.int64)
    cohort_action, start, end, visitors, leads = (
        cohorts.action,
        cohorts.start,
        cohorts.end,
        cohorts.visitors,
        cohorts.leads,
    )
    known = np.zeros(len(cohort_action))
    for index, action_index in enumerate(renumbered):
        times, is_selected = np.sort(arrays.known[arrays.known[:, 0] == index, 1]), cohort_action == action_index
        known[is_selected] = np.searchsorted(times, end[is_selected]) - np.searchsorted(times, start[is_selected])

    # A period may be a month long, and the campaign may have run for only a part of its first and last.
    if arrays.first_lead is not None and arrays.last_lead is not None:
        start = np.where((start < arrays.first_lead) & (arrays.first_lead < end), arrays.first_lead, start)
        end = np.where((start <= arrays.last_lead) & (arrays.last_lead < end), arrays.last_lead, end)
    end = np.maximum(np.minimum(end, now), start)

    sale_action, lead, at, delay, amount, was_known = np.ascontiguousarray(arrays.sales.T)
    return Funnel(
        tuple(actions),
        Cohorts(cohort_action.astype(np.int64), start, end, visitors, leads, np.minimum(known, leads)),
        Sales(
            renumbered[sale_action.astype(np.int64)], lead.astype(np.int64), at, delay, amount, was_known.astype(bool)
        ),
        window=max(campaign.attribution_days, 1) * periods.DAY,
        # The extra millisecond prevents rounding from excluding the feed's last sale.
        as_of=(now if arrays.as_of is None else arrays.as_of) + 0.001,
        baseline=Baseline(*arrays.baseline) if arrays.baseline else None,
    )


def load_reviews(campaign: Campaign, bins: Bins, actions: list[str], now: float) -> tuple[list[str], Cohorts, Reviews]:
    """Return the arguments of `estimate_qualified_worth`."""
    reviews = Review.objects.filter(campaign=campaign, is_counted=True).order_by("-date")
    rows = list(reviews.values_list("action", "lead_at", "at", "stage")[:MAX_REVIEWS])
    actions, cohorts = _build_cohorts(bins, [*actions, *(row[0] for row in rows)])
    indices = {action: index for index, action in enumerate(actions)}
    table = [(indices[action], lead_at, at - lead_at, stage in QUALIFIED_STAGES) for action, lead_at, at, stage in rows]
    action, at, delay, is_qualified = np.array(table, dtype=np.float64).reshape(-1, 4).T
    cohorts = replace(cohorts, end=np.maximum(np.minimum(cohorts.end, now), cohorts.start))
    return actions, cohorts, Reviews(action.astype(np.int64), at, delay, is_qualified.astype(bool))


def _build_cohorts(bins: Bins, actions: list[str]) -> tuple[list[str], Cohorts]:
    """Return `actions` without repeats and with every other action in `bins`, and the cohorts that index them."""
    cells: dict[tuple[int, int, str], list[int]] = defaultdict(lambda: [0, 0])
    for (span, period_start, action, _, stage, _), sums in bins.items():
        cell = cells[period_start, span, action]
        cell[0] += sums[0]
        cell[1] += sums[0] if stage else 0
    actions = list(dict.fromkeys([*actions, *(action for _, _, action in cells)]))
    indices = {action: index for index, action in enumerate(actions)}
    table = [(indices[action], start, start + span, *cell) for (start, span, action), cell in cells.items()]
    action_index, start, end, visitors, leads = np.array(table, dtype=np.float64).reshape(-1, 5).T
    return actions, Cohorts(action_index.astype(np.int64), start, end, visitors, leads, np.zeros(len(table)))
