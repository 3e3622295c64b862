"""From leads to the sales that a page causes. Aggregates in, frozen dataclasses out; see docs/long-term-reward.md.

    funnel = Funnel.from_rows(keys, cohorts, sales, window=90 * DAY, as_of=feed_time, baseline=Baseline(40, 200))
    learner.set_worth(lead_worth(funnel, "sales"))  # the learner now ranks by extra sales per visitor
    report = sales_report(funnel, "sales")  # estimates, the verdict and its assumptions

`intention_to_treat` is for sales that carry visitor ids, and `three_winners` is a scenario to try it all on.
"""

from learner.attribution.funnel import Baseline, Cohorts, Funnel, Goal, Sales
from learner.attribution.intention_to_treat import WeightedSums, intention_to_treat
from learner.attribution.report import ActionSales, SalesReport, sales_report
from learner.attribution.reviews import Reviews, estimate_qualified_worth
from learner.attribution.worth import lead_worth
from learner.stats.time_units import DAY

__all__ = [
    "DAY",
    "ActionSales",
    "Baseline",
    "Cohorts",
    "Funnel",
    "Goal",
    "Reviews",
    "Sales",
    "SalesReport",
    "WeightedSums",
    "estimate_qualified_worth",
    "intention_to_treat",
    "lead_worth",
    "sales_report",
]
