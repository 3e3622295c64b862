"""The sales still to come from the leads so far, when close rates and delays change over the months.

Sales per lead, by cohort and age bin, are Poisson. Their log rate is the stationary delay curve plus a Gaussian
process with drifts of the close rate (by cohort), the sales team's pace (by calendar time) and the delay (by
cohort). The amount of drift is averaged over by its marginal likelihood.
"""

from dataclasses import dataclass

import numpy as np

from learner.attribution.delay_curve import BIN_COUNT, BIN_EDGES
from learner.attribution.evidence import SalesEvidence
from learner.attribution.worth import estimate_close_rates, estimate_deal_sizes
from learner.stats.arrays import Floats, safe_divide, softmax, sum_by_index, sum_by_label
from learner.stats.intervals import Interval
from learner.stats.time_units import DAY

# Cohort ages in horizons. Only the cohorts under 1 have sales to come; older ones inform the delay curve.
COHORT_EDGES = np.array([0.1, 0.25, 0.45, 0.7, 1, 1.4, 2, 3])
AGE_SD = 0.5  # of the log rate around the stationary curve, which was fitted to the same sales
AGE_CORRELATION_BINS = 6
DRIFT_DAYS = 180  # the correlation time of the drift
# The sds of the drifts of (close rate, calendar time, delay), with each triple's prior probability.
DRIFT_SDS = {(0.05, 0.05, 0.05): 0.4, (0.5, 0.1, 0.2): 0.1, (0.25, 0.1, 0.65): 0.35, (0.5, 0.4, 0.7): 0.15}
SAMPLE_COUNT = 4000
TAIL_PROBABILITY = 0.015  # on each side of an interval; under 2.5% to allow for misspecification


@dataclass(frozen=True)
class SalesForecast:
    sales: Interval
    revenue: Interval
    sales_by_action: Floats
    revenue_by_action: Floats


def forecast_sales(evidence: SalesEvidence) -> SalesForecast:
    funnel, zero = evidence.funnel, Interval(0.0, 0.0, 0.0)
    if not evidence.sales.total.any() or evidence.mature_leads.sum() < 1e-3:
        return SalesForecast(zero, zero, np.zeros(len(funnel.actions)), np.zeros(len(funnel.actions)))
    rng, close_rates = np.random.default_rng(0), estimate_close_rates(evidence, None).mean
    caused_total, caused_samples = _forecast_caused_sales(evidence, close_rates, rng)
    shares = close_rates * np.maximum(evidence.leads - evidence.mature_leads, 0)
    caused = caused_total * safe_divide(shares, shares.sum(keepdims=True))
    known = funnel.sum_by_action(funnel.cohorts.action, funnel.cohorts.known)
    baseline = np.maximum(evidence.baseline * known * evidence.horizon / funnel.window - evidence.baseline_sales, 0)

    amounts = np.minimum(evidence.amount, evidence.deal_cap)
    deal_sizes = estimate_deal_sizes(evidence, None).mean * amounts.any()
    sales = (caused + baseline).round(6)
    revenue = (caused * deal_sizes + baseline * evidence.sum_goal_outcome("revenue").baseline_sale_size).round(6)
    if not sales.any():
        return SalesForecast(zero, zero, sales, revenue)

    # Repeat buyers make the count overdispersed. The amounts vary, and so does the estimate of their mean.
    dispersion = evidence.sales.dispersion
    counts = rng.poisson(np.minimum((caused_samples + baseline.sum()) / dispersion, 1e15)) * dispersion
    relative_variance = (evidence.amount.var() / evidence.amount.mean() ** 2 if amounts.any() else 0) + 1 / len(amounts)
    shape = 1 / (relative_variance * (1 / np.maximum(counts, 1) + 1 / len(amounts)))
    revenues = counts * rng.gamma(shape) / shape * revenue.sum() / sales.sum()
    return SalesForecast(_get_interval(sales.sum(), counts), _get_interval(revenue.sum(), revenues), sales, revenue)


def _get_interval(value: float, samples: Floats) -> Interval:
    low, high = np.quantile(samples, [TAIL_PROBABILITY, 1 - TAIL_PROBABILITY]).tolist()
    return Interval(float(value), min(low, float(value)), max(high, float(value)))


def _forecast_caused_sales(
    evidence: SalesEvidence, close_rates: Floats, rng: np.random.Generator
) -> tuple[float, Floats]:
    """Return the median and samples of the expected future sales, without those of the baseline."""
    funnel, cohorts, horizon = evidence.funnel, evidence.funnel.cohorts, evidence.horizon
    period_ages = funnel.as_of - (evidence.period_starts + evidence.period_ends) / 2
    labels, cohort = np.unique(np.searchsorted(COHORT_EDGES * horizon, period_ages), return_inverse=True)

    def sum_by_cohort(values: Floats) -> Floats:
        return sum_by_label(cohort, values, len(labels)).ravel()

    # The expected sales under the stationary model are the offset of each (cohort, age bin) cell.
    stationary = (close_rates @ evidence.sum_by_period(cohorts.leads))[:, None] * evidence.curve.mass
    past, future = sum_by_cohort(stationary * evidence.period_exposure), sum_by_cohort(stationary)
    future = np.maximum(future - past, 0)
    if future.sum() < 1e-6:
        return 0.0, np.zeros(SAMPLE_COUNT)
    known = evidence.sum_by_period(cohorts.known).sum(axis=0)[:, None] * evidence.period_exposure
    baseline = sum_by_cohort(evidence.baseline * known * np.diff(BIN_EDGES) * horizon / funnel.window)
    period = np.maximum(np.searchsorted(evidence.period_starts, evidence.lead_times, "right") - 1, 0)
    (observed,) = sum_by_index((cohort[period], evidence.age_bins), (len(labels), BIN_COUNT), np.ones(len(period)))

    cohort_ages = sum_by_cohort(period_ages) / np.bincount(cohort)
    kernels = _build_kernels(cohort_ages / DAY, horizon / DAY, evidence.curve.mass)
    counts = np.array([observed.ravel() * (past > 0), past, baseline]) / evidence.sales.dispersion
    fits = [_fit_log_rates(counts, future, np.tensordot([1, *np.square(sds)], kernels, 1)) for sds in DRIFT_SDS]
    log_totals, log_sds, log_evidence = np.array(fits).T
    probabilities = softmax(log_evidence + np.log(list(DRIFT_SDS.values())))
    component = rng.choice(len(fits), SAMPLE_COUNT, p=probabilities)
    samples = np.exp(log_totals[component] + log_sds[component] * rng.standard_normal(SAMPLE_COUNT))
    return float(np.exp(probabilities @ log_totals)), samples


def _build_kernels(cohort_ages: Floats, horizon: float, mass: Floats) -> Floats:
    """Return the covariances (term, cell, cell) of the age term and the three drifts. Times are days."""

    def get_correlations(values: Floats, scale: float) -> Floats:
        return np.asarray(np.exp(-np.abs(values[:, None] - values) / scale))

    cohort_age, age_bin = np.repeat(cohort_ages, BIN_COUNT), np.tile(np.arange(BIN_COUNT), len(cohort_ages))
    calendar_age = cohort_age - horizon * (BIN_EDGES[age_bin] + BIN_EDGES[age_bin + 1]) / 2
    age, cohort = (
        get_correlations(age_bin.astype(float), AGE_CORRELATION_BINS),
        get_correlations(cohort_age, DRIFT_DAYS),
    )
    # Longer delays tilt the curve about its mean, and leave the cohort's total unchanged.
    deviation = age_bin - mass @ np.arange(BIN_COUNT)
    tilt = deviation / np.sqrt(mass @ deviation[:BIN_COUNT] ** 2 + 1)
    return np.array(
        [AGE_SD**2 * age + 1, cohort, get_correlations(calendar_age, DRIFT_DAYS), cohort * np.outer(tilt, tilt)]
    )


def _fit_log_rates(counts: Floats, future: Floats, covariance: Floats) -> tuple[float, float, float]:
    """Fit observed ~ Poisson(offset × exp(x) + baseline) by Fisher scoring, under the prior `covariance` of x.

    Return the log of `future @ exp(x)`, its sd, and the log marginal likelihood, all by the Laplace approximation.
    """
    observed, offset, baseline = counts
    dual = np.zeros(len(observed))  # x = covariance @ dual
    for _ in range(30):
        caused = offset * np.exp(covariance @ dual)
        share = safe_divide(caused, caused + baseline)
        system = np.eye(len(dual)) + (share * caused)[:, None] * covariance
        step = np.linalg.solve(system, share * observed - caused - dual)
        max_step = np.abs(covariance @ step).max()
        dual += step / max(max_step, 1.0)
        if max_step < 0.02:
            break
    log_rates = covariance @ dual
    fitted, expected = offset * np.exp(log_rates) + baseline, future * np.exp(log_rates)
    gradient = expected / expected.sum()
    variance = gradient @ covariance @ np.linalg.solve(system, gradient)
    log_likelihood = observed @ np.log(fitted + 1e-300) - fitted.sum() - dual @ log_rates / 2
    return np.log(expected.sum()), np.sqrt(variance), log_likelihood - np.linalg.slogdet(system)[1] / 2
