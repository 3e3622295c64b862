"""Unshrunk sales or revenue per visitor, projected to the horizon."""

import numpy as np

from learner.attribution.evidence import OutcomeTotals, SalesEvidence
from learner.stats.arrays import Floats, safe_divide
from learner.stats.intervals import Interval, get_score_interval, get_wilson_interval

PSEUDO_SALES = 3  # with the campaign's dispersion, in the geometric mean that gives an action's


class AdjustedVisitors:
    """Each action's visitors, weighted by the relative lead rate of their period.

    Adaptive allocation confounds actions with periods; the weighting removes that bias.
    """

    def __init__(self, evidence: SalesEvidence) -> None:
        cohorts = evidence.funnel.cohorts
        visitors, leads = evidence.sum_by_period(cohorts.visitors), evidence.sum_by_period(cohorts.leads).sum(axis=0)
        period_effects = np.ones(len(leads))
        for _ in range(20):
            rate = evidence.leads / np.maximum(visitors @ period_effects, 1)
            period_effects = (leads + 3) / (rate @ visitors + 3)  # three pseudo-leads regularize a small period
        if visitors.any():
            period_effects /= np.average(period_effects, weights=visitors.sum(axis=0))
        exposure = evidence.get_exposure(cohorts.visitors * period_effects[evidence.period])
        self.visitors: Floats = visitors @ period_effects
        self.mature: Floats = exposure @ evidence.curve.mass
        self.log_covariance = evidence.curve.get_log_covariance(exposure)
        self.lead_rates: Floats = evidence.leads / np.maximum(self.visitors, 1)

    def get_lead_interval(self, index: int) -> Interval | None:
        visitors = float(self.visitors[index])
        return get_wilson_interval(min(float(self.lead_rates[index]), 1) * visitors, visitors) if visitors else None


class PerVisitorEstimates:
    """Last-touch and extra estimates of one outcome, defined for the actions in the mask `measured`."""

    def __init__(self, evidence: SalesEvidence, visitors: AdjustedVisitors, outcome: OutcomeTotals) -> None:
        funnel = evidence.funnel
        self.measured = visitors.mature >= 1
        scale = safe_divide(self.measured, visitors.mature)
        known = funnel.sum_by_action(funnel.cohorts.action, funnel.cohorts.known)
        # Per unit of baseline: the amount subtracted from the observed total, and the amount added by the horizon.
        subtracted = outcome.baseline_sale_size * evidence.known_windows * scale
        added = outcome.baseline_sale_size * known * evidence.horizon / funnel.window / np.maximum(visitors.visitors, 1)

        self.extra: Floats = outcome.total * scale - evidence.baseline * subtracted
        self.last_touch: Floats = np.maximum(self.extra + evidence.baseline * added, 0)
        # An action's own amounts outweigh the campaign's as its sales accumulate.
        own_weight = evidence.sales.total / (evidence.sales.total + PSEUDO_SALES) * (outcome.total > 0)
        own_dispersion = safe_divide(outcome.squares, outcome.total)
        self.dispersion: Floats = own_dispersion**own_weight * outcome.dispersion ** (1 - own_weight) * scale
        sampling = outcome.squares * scale**2 + self.extra**2 * visitors.log_covariance.diagonal()
        self._extra_variance = sampling + evidence.baseline_variance * subtracted**2
        self._last_touch_variance = sampling + evidence.baseline_variance * (added - subtracted) ** 2

    def get_extra_interval(self, index: int) -> Interval | None:
        if not self.measured[index]:
            return None
        minimum = 0 if self.extra[index] == self.last_touch[index] else -np.inf
        return get_score_interval(self.extra[index], self._extra_variance[index], self.dispersion[index], minimum)

    def get_last_touch_interval(self, index: int) -> Interval | None:
        if not self.measured[index]:
            return None
        return get_score_interval(
            self.last_touch[index], self._last_touch_variance[index], self.dispersion[index], minimum=0
        )
