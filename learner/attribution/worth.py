"""The expected extra sales or revenue per lead of each action, which `set_worth` multiplies the lead rate by."""

from collections.abc import Mapping

import numpy as np

from learner.attribution.evidence import SalesEvidence
from learner.attribution.funnel import Funnel, Goal, validate_goal
from learner.attribution.shrinkage import PosteriorRates, get_reliability, shrink_rates, shrink_rates_by_option
from learner.inference.elements import Elements
from learner.stats.arrays import Floats, safe_divide
from learner.validation import validate_elements

_TRADE_OFF_EXPONENTS = np.array([0, 0.5, 1])  # the close rate may fall with the lead rate to one of these powers


def lead_worth(funnel: Funnel, goal: Goal, elements: Elements | None = None) -> dict[str, tuple[float, float]]:
    """Return the extra sales or revenue per lead as {action: (mean, sd)}, for `set_worth`.

    Until the first sale every worth is (1, 0). An action with no leads gets the campaign's mean, and the spread between
    actions as its sd. Means are positive. With `elements`, combinations share what is learned about their options.
    """
    validate_goal(goal)
    return get_worth_by_action(SalesEvidence(funnel), goal, validate_elements(elements))


def get_worth_by_action(
    evidence: SalesEvidence, goal: Goal, elements: Elements | None
) -> dict[str, tuple[float, float]]:
    worth = estimate_close_rates(evidence, elements)
    if goal == "revenue":
        worth = worth.multiply_by(estimate_deal_sizes(evidence, elements))
    sd = worth.sd * evidence.sales.total.any()
    return {action: (float(worth.mean[i]), float(sd[i])) for i, action in enumerate(evidence.funnel.actions)}


def estimate_close_rates(evidence: SalesEvidence, elements: Elements | None) -> PosteriorRates:
    """Return the extra sales per mature lead."""
    leads, baseline_sales = evidence.mature_leads, evidence.baseline_sales
    extra = np.where(leads > 0, np.maximum(evidence.sales.total - baseline_sales, 0), 0)
    if not evidence.sales.total.any() or not leads.any():
        return shrink_rates(extra, leads)
    # Half a pseudo-sale keeps the worth positive when the baseline explains every observed sale.
    extra += max(0.5 - extra.sum(), 0) * leads / leads.sum()
    # Repeat buyers and the subtracted baseline make the counts overdispersed.
    dispersion = evidence.sales.dispersion
    added_variance = baseline_sales + evidence.baseline_variance * evidence.known_windows**2 / dispersion
    weight = get_reliability(extra, leads, added_variance) / dispersion
    options = _list_options(evidence, elements)
    lead_rates = shrink_rates_by_option(evidence.leads * (evidence.visitors > 0), evidence.visitors, options).mean
    # Hypotheses for the close rates, from constant to inversely proportional to the lead rate.
    patterns: Floats = np.clip(lead_rates / lead_rates.mean(), 1 / 3, 3) ** -_TRADE_OFF_EXPONENTS[:, None]
    return shrink_rates_by_option(extra * weight, leads * weight, options, patterns)


def estimate_deal_sizes(evidence: SalesEvidence, elements: Elements | None) -> PosteriorRates:
    """Return the mean amount of an extra sale. Known contacts' deals are weighted by their non-baseline share."""
    amount = np.minimum(evidence.amount, evidence.deal_cap)
    caused_share = max(1 - evidence.baseline_sales.sum() / max(int(evidence.known.sum()), 1), 0.01)
    weight = np.where(evidence.known, caused_share, 1.0)
    deals = evidence.funnel.sum_by_action(evidence.action, weight)
    revenue = evidence.funnel.sum_by_action(evidence.action, weight * amount)
    if not revenue.any():
        return PosteriorRates(np.ones_like(deals), np.zeros_like(deals))
    # The squared coefficient of variation within an action. Two pseudo-deals keep it positive when amounts are equal.
    deviations = safe_divide(amount, safe_divide(revenue, deals)[evidence.action]) - 1
    variation = (weight @ deviations**2 + 2) / (np.maximum(deals - 1, 0).sum() + 2)
    # With gamma-distributed amounts, deals per unit of revenue have the likelihood of a Poisson rate.
    revenue = np.maximum(revenue, deals * 1e-3 * revenue.sum() / deals.sum())
    inverse = shrink_rates_by_option(deals / variation, revenue / variation, _list_options(evidence, elements))
    # An action without deals gets the mean deal; the inverse of the mean rate would favor the smaller ones.
    mean = np.where(deals > 0, 1 / inverse.mean, revenue.sum() / deals.sum()) if not elements else 1 / inverse.mean
    return PosteriorRates(mean, inverse.relative_sd)


def _list_options(evidence: SalesEvidence, elements: Elements | None) -> list[Mapping[str, str]]:
    return [(elements or {}).get(action, {}) for action in evidence.funnel.actions]
