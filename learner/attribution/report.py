"""Each action's sales and revenue, and which action leads on the goal."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from learner.attribution import sentences
from learner.attribution.evidence import SalesEvidence
from learner.attribution.forecast import forecast_sales
from learner.attribution.funnel import Funnel, Goal, validate_goal
from learner.attribution.per_visitor import AdjustedVisitors, PerVisitorEstimates
from learner.attribution.worth import get_worth_by_action
from learner.histograms import DELAY_BINS, Histograms
from learner.inference.elements import Elements
from learner.inference.model import RewardModel
from learner.inference.recommendation import build_recommendation
from learner.stats.arrays import Floats, safe_divide
from learner.stats.intervals import Interval


@dataclass(frozen=True)
class ActionSales:
    """One action's figures. Intervals are 95%, per visitor, and include the sales still to come.

    They are None while the sales feed covers none of the action's visitors. Extra figures may be negative.
    """

    leads: Interval | None  # unlike a CTR, adjusted for the periods in which the action had its visitors
    last_touch_sales: Interval | None
    extra_sales: Interval | None
    last_touch_revenue: Interval | None
    extra_revenue: Interval | None
    expected_sales: float  # the action's share of `SalesReport.expected_sales`
    expected_revenue: float
    chance_best: float = 0.0  # on the goal; 0 for an action that is not live


@dataclass(frozen=True)
class SalesReport:
    actions: dict[str, ActionSales]
    sentence: str  # who leads, by how much, and whether that is settled
    expected_sales: Interval  # still to come from the leads so far, by the time they reach the horizon
    expected_revenue: Interval
    discounted: bool  # False with no baseline: extra then equals last touch
    capped_deal_count: int  # outliers whose amounts are capped in the estimates
    horizon: float  # the lead age that the estimates run to: the window, or the oldest lead's age if that is less
    median_delay: float | None  # from lead to sale, on the fitted curve; None while no action has figures
    leader: str | None = None  # on the goal; None until two live actions have figures and the leading one has a sale
    runner_up: str | None = None
    settled: bool = False
    winners: dict[str, str] = field(default_factory=dict)  # the top action on "leads", "last_touch" and "extra"


def sales_report(
    funnel: Funnel,
    goal: Goal = "sales",
    *,
    live: Collection[str] | None = None,
    names: Mapping[str, str] | None = None,
    competing: bool = True,
    elements: Elements | None = None,
) -> SalesReport:
    """Estimate every action's sales and revenue, and rank the `live` ones (all, by default) on the goal.

    `names` gives each action's name in the sentence, which advises on traffic only while the actions are `competing`.
    """
    validate_goal(goal)
    evidence = SalesEvidence(funnel)
    visitors = AdjustedVisitors(evidence)
    capped = evidence.sum_goal_outcome("revenue")
    sales, revenue, uncapped = (
        PerVisitorEstimates(evidence, visitors, outcome)
        for outcome in (evidence.sales, capped, evidence.sum_outcome(evidence.amount))
    )
    contenders = [i for i, action in enumerate(funnel.actions) if live is None or action in live]
    model = RewardModel([funnel.actions[i] for i in contenders] or funnel.actions, elements)
    model.load_histograms(_build_lead_histograms(funnel), float(funnel.cohorts.end.max(initial=0)))
    model.set_worth(get_worth_by_action(evidence, goal, elements))
    recommendation = build_recommendation(model)

    has_delay = bool(evidence.sales.total.any() and sales.measured.any())
    forecast = forecast_sales(evidence)
    report = SalesReport(
        actions={
            action: ActionSales(
                visitors.get_lead_interval(i),
                sales.get_last_touch_interval(i),
                sales.get_extra_interval(i),
                _extend_interval(revenue.get_last_touch_interval(i), uncapped.get_last_touch_interval(i)),
                _extend_interval(revenue.get_extra_interval(i), uncapped.get_extra_interval(i)),
                float(forecast.sales_by_action[i]),
                float(forecast.revenue_by_action[i]),
                recommendation.chance_best[action] if i in contenders else 0.0,
            )
            for i, action in enumerate(funnel.actions)
        },
        sentence="No sale has been credited to a lead yet, so the variants can be compared only on leads.",
        expected_sales=forecast.sales,
        expected_revenue=forecast.revenue,
        discounted=funnel.baseline is not None,
        capped_deal_count=int((evidence.amount > evidence.deal_cap).sum()),
        horizon=evidence.horizon,
        median_delay=evidence.curve.median * evidence.horizon if has_delay else None,
    )
    figures = sales if goal == "sales" else revenue
    measured = [i for i in contenders if figures.measured[i]]
    if not evidence.sales.total.any():
        return report
    if len(contenders) < 2:
        return replace(report, sentence="It takes two live variants to compare sales.")
    if len(measured) < 2 or recommendation.action is None or recommendation.runner_up is None:
        return replace(report, sentence=sentences.TOO_SOON)
    if goal == "revenue" and not capped.total.any():
        return replace(report, sentence="No credited sale has an amount yet, so revenue cannot be compared.")
    leader, runner_up = funnel.actions.index(recommendation.action), funnel.actions.index(recommendation.runner_up)
    if not evidence.sales.total[leader] or not figures.measured[leader]:
        return replace(report, sentence="There are too few sales to compare the live variants yet.")

    def find_winner(values: Floats) -> int:
        return max(measured, key=lambda i: values[i])

    measures = {"leads": visitors.lead_rates, "last_touch": figures.last_touch, "extra": figures.extra}
    is_undersampled = bool((visitors.visitors[contenders] < visitors.visitors[leader] / 5).any())
    sentence = sentences.describe_ranking(
        leader=(names or {}).get(recommendation.action, recommendation.action),
        runner_up=(names or {}).get(recommendation.runner_up, recommendation.runner_up),
        measure=f"estimated extra {goal}" if report.discounted else goal,
        leader_value=figures.extra[leader],
        runner_up_value=figures.extra[runner_up],
        settled=recommendation.settled,
        is_undersampled=competing and is_undersampled,
    )
    return replace(
        report,
        leader=recommendation.action,
        runner_up=recommendation.runner_up,
        settled=recommendation.settled,
        sentence=sentence,
        winners={key: funnel.actions[find_winner(row)] for key, row in measures.items() if row[measured].max() > 0},
    )


def _build_lead_histograms(funnel: Funnel) -> Histograms:
    """Return the cohorts with a reward of 1 per lead, and each action's share of its period as its probability."""
    cohorts = funnel.cohorts
    visitors = np.maximum(cohorts.visitors, cohorts.leads)
    period = np.unique(cohorts.start, return_inverse=True)[1]
    inverse = np.tile(safe_divide(np.bincount(period, visitors)[period].astype(float), visitors), 2)
    count, reward = np.append(visitors - cohorts.leads, cohorts.leads), np.repeat([0.0, 1.0], len(visitors))
    action, start, end = np.tile(cohorts.action, 2), np.tile(cohorts.start, 2), np.tile(cohorts.end, 2)
    columns = start, end, reward, count, count * inverse, count * inverse**2
    return Histograms(funnel.actions, ({},), action, np.zeros_like(action), *columns, np.zeros(DELAY_BINS))


def _extend_interval(capped: Interval | None, uncapped: Interval | None) -> Interval | None:
    """Raise the upper end to the uncapped one: an outlier does not move the estimate, but may be representative."""
    return replace(capped, high=max(capped.high, uncapped.high)) if capped and uncapped else capped
