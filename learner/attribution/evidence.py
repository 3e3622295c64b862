"""A funnel reduced to sums per action, with each lead weighted by its maturity."""

from dataclasses import dataclass

import numpy as np

from learner.attribution.delay_curve import BIN_COUNT, BIN_EDGES, DelayCurve, fit_delay, get_bin_exposure
from learner.attribution.funnel import Funnel, Goal
from learner.stats.arrays import Floats, Ints, Mask, sum_by_index


@dataclass(frozen=True)
class OutcomeTotals:
    """Sales, or their revenue, per action."""

    total: Floats
    squares: Floats  # the sum over leads of each one's total squared: the variance of `total`
    baseline_sale_size: float  # the contribution of one baseline sale to `total`

    @property
    def dispersion(self) -> float:
        """The variance-to-mean ratio of `total`: 1 for sales when no lead buys twice."""
        return float(self.squares.sum() / self.total.sum()) if self.total.any() else 1.0


class SalesEvidence:
    """The shared input of `lead_worth` and `sales_report`."""

    def __init__(self, funnel: Funnel) -> None:
        self.funnel = funnel
        cohorts, sales = funnel.cohorts, funnel.sales
        delay = np.maximum(sales.delay, 0)
        included = (delay <= funnel.window) & (sales.at + sales.delay <= funnel.as_of)
        delay = delay[included]
        self.action: Ints = sales.action[included]
        self.lead_times: Floats = sales.at[included]
        self.known: Mask = sales.known[included]
        self.amount = _fill_amounts(sales.amount[included])
        self.deal_cap = _get_deal_cap(self.amount)
        self._buyer: Ints = np.unique(sales.lead[included], return_inverse=True)[1]

        # The delay curve is unidentified beyond the oldest lead's age, so estimates stop there.
        oldest = funnel.as_of - cohorts.start[cohorts.leads > 0].min(initial=funnel.as_of)
        self.horizon = float(min(funnel.window, max(oldest, delay.max(initial=0), funnel.window * 1e-9)))
        edges = BIN_EDGES * self.horizon
        _, first, self.period = np.unique(cohorts.start, return_index=True, return_inverse=True)
        self.period_starts, self.period_ends = cohorts.start[first], cohorts.end[first]
        self.period_exposure = get_bin_exposure(
            funnel.as_of - self.period_ends, funnel.as_of - self.period_starts, edges
        )

        # Baseline sales arrive at a constant rate, not along the delay curve.
        known_windows = self.get_exposure(cohorts.known) * np.diff(edges) / funnel.window
        self.known_windows: Floats = known_windows.sum(axis=1)
        self.baseline, self.baseline_variance = 0.0, 0.0
        if funnel.baseline and self.known_windows.any():
            # Baseline sales cannot exceed the observed sales to known contacts.
            max_baseline = self.known.sum() / self.known_windows.sum()
            self.baseline = min(funnel.baseline.purchases / funnel.baseline.contacts, float(max_baseline))
            self.baseline_variance = self.baseline / funnel.baseline.contacts

        self.age_bins: Ints = np.searchsorted(edges[1:-1], delay)
        (by_bin,) = sum_by_index((self.action, self.age_bins), (len(funnel.actions), BIN_COUNT), np.ones(len(delay)))
        exposure = self.get_exposure(cohorts.leads)
        self.curve: DelayCurve = fit_delay(by_bin, exposure, self.baseline * known_windows)
        self.visitors = funnel.sum_by_action(cohorts.action, cohorts.visitors)
        self.leads = funnel.sum_by_action(cohorts.action, cohorts.leads)
        self.mature_leads: Floats = exposure @ self.curve.mass
        self.baseline_sales: Floats = self.baseline * self.known_windows
        self.sales = self.sum_outcome(np.ones(len(delay)))

    def sum_by_period(self, counts: Floats) -> Floats:
        """Return `counts`, a column of the cohorts, as an (action, period) table."""
        shape = len(self.funnel.actions), len(self.period_exposure)
        return sum_by_index((self.funnel.cohorts.action, self.period), shape, counts)[0]

    def get_exposure(self, counts: Floats) -> Floats:
        """Return the exposure (action, age bin) of `counts`, a column of the cohorts."""
        return np.asarray(self.sum_by_period(counts) @ self.period_exposure)

    def sum_outcome(self, values: Floats) -> OutcomeTotals:
        """Sum `values`, which has one entry per sale."""
        lead_total = np.bincount(self._buyer, values)[self._buyer]
        return OutcomeTotals(
            self.funnel.sum_by_action(self.action, values),
            self.funnel.sum_by_action(self.action, values * lead_total),
            float(values[self.known].mean()) if self.known.any() else 0.0,
        )

    def sum_goal_outcome(self, goal: Goal) -> OutcomeTotals:
        return self.sales if goal == "sales" else self.sum_outcome(np.minimum(self.amount, self.deal_cap))


def _fill_amounts(amount: Floats) -> Floats:
    is_known = np.isfinite(amount)
    amount = np.maximum(amount, 0)
    if is_known.all():
        return amount
    mean_amount = np.minimum(amount[is_known], _get_deal_cap(amount[is_known])).mean() if is_known.any() else 0.0
    return np.where(is_known, amount, mean_amount)


def _get_deal_cap(amount: Floats) -> float:
    """Return twice the largest deal below the top ⌈√n / 4⌉, a share that shrinks as the deal count n grows."""
    paid = amount[amount > 0]
    outlier_count = int(np.ceil(np.sqrt(len(paid)) / 4))
    return 2 * float(np.partition(paid, -outlier_count - 1)[-outlier_count - 1]) if len(paid) > 1 else np.inf
