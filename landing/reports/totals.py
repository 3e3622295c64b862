"""Sums of events, sales and spend, and the metrics that are derived from them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from landing.leads.models import Stage
from landing.rewards.models import DailyAggregate, Reward
from landing.sales import money
lazy from learner.stats.intervals import get_wilson_interval

_CENT = Decimal("0.01")


class Currencies(NamedTuple):
    """The currencies of `Metrics.revenue` and `Metrics.spend`. Amounts are never converted."""

    revenue: str
    spend: str


@dataclass(slots=True)
class Totals:
    events: Counter[str] = field(default_factory=Counter)  # by DailyAggregate.event
    sales: Counter[str] = field(default_factory=Counter)  # by currency
    revenue: Counter[str] = field(default_factory=Counter)  # units by currency
    spend: Counter[str] = field(default_factory=Counter)  # units by currency
    stages: Counter[str] = field(default_factory=Counter)  # qualified leads by stage
    pipeline: Counter[str] = field(default_factory=Counter)  # units by currency

    @property
    def visitors(self) -> int:
        return self.events[DailyAggregate.VISIT]

    @property
    def leads(self) -> int:
        return self.events[Reward.SUBMIT]

    @property
    def downloads(self) -> int:
        return self.events[Reward.DOWNLOAD]

    @property
    def currencies(self) -> Currencies:
        return Currencies(_get_most_common(self.sales), _get_most_common(self.spend))

    def add(self, other: Totals) -> None:
        for name in ("events", "sales", "revenue", "spend", "stages", "pipeline"):
            counts = getattr(self, name)
            for key, count in getattr(other, name).items():  # Counter.update is several times slower.
                counts[key] = counts.get(key, 0) + count

    def get_metric_fields(self, currencies: Currencies, *, has_spend: bool = True) -> dict[str, Any]:
        """Return the fields of `Metrics`. `has_spend` is False in a dimension by which spend cannot be split."""
        spend = money.from_units(self.spend[currencies.spend])
        has_cost, qualified = has_spend and self.spend.keys() == {currencies.spend}, self.stages.total()
        built_in_events = (DailyAggregate.VISIT, Reward.SUBMIT, Reward.DOWNLOAD)
        return get_count_fields(self.visitors, self.leads, self.downloads) | {
            "qualified": qualified,
            "open_leads": self.stages[Stage.QUALIFIED],
            "pipeline_by_currency": money.serialize_amounts(self.pipeline),
            "sales": self.sales.total(),
            "revenue": str(money.from_units(self.revenue[currencies.revenue])),
            "revenue_by_currency": money.serialize_amounts(self.revenue),
            "spend": str(spend) if has_spend else None,
            "spend_by_currency": money.serialize_amounts(self.spend),
            "cost_per_lead": str((spend / self.leads).quantize(_CENT)) if has_cost and self.leads else None,
            "cost_per_qualified_lead": str((spend / qualified).quantize(_CENT)) if has_cost and qualified else None,
            "rewards": {kind: count for kind, count in sorted(self.events.items()) if kind not in built_in_events},
        }


def sum_totals(parts: Iterable[Totals]) -> Totals:
    result = Totals()
    for part in parts:
        result.add(part)
    return result


def get_count_fields(visitors: int, leads: int, downloads: int) -> dict[str, Any]:
    """Return the fields of `Counts`. Rates are capped at 1: a range may hold a lead whose visit precedes it."""
    rate = get_wilson_interval(min(leads, visitors), visitors)
    return {
        "visitors": visitors,
        "leads": leads,
        "downloads": downloads,
        "ctr": rate.value,
        "ctr_low": rate.low,
        "ctr_high": rate.high,
        "download_rate": min(downloads / visitors, 1.0) if visitors else 0.0,
    }


def _get_most_common(counts: Counter[str]) -> str:
    return min(counts, key=lambda currency: (-counts[currency], currency), default="")
