"""The shape of a campaign's report. Field names are the keys of `stats --json` and of the API."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from learner.verdict import Interval

type RecommendationStatus = Literal["updating", "single", "collecting", "ready", "equivalent", "ended"]


@dataclass(frozen=True)
class Counts:
    visitors: int
    leads: int
    downloads: int
    ctr: float  # leads per visitor; 0 with no visitors
    ctr_low: float  # its 95% interval
    ctr_high: float
    download_rate: float  # downloads per visitor


@dataclass(frozen=True)
class Metrics(Counts):
    """Amounts are decimal strings."""

    qualified: int  # leads of the period that are now qualified, won or lost
    open_leads: int  # those of them that are neither won nor lost
    pipeline_by_currency: dict[str, str]  # the amounts of their open deals
    sales: int  # won, and attributed to a lead or a visit
    revenue: str  # in `CampaignReport.currency`
    revenue_by_currency: dict[str, str]
    spend: str | None  # in `CampaignReport.spend_currency`; None in a dimension by which spend cannot be split
    spend_by_currency: dict[str, str]
    cost_per_lead: str | None  # None without spend, without leads, or with spend in another currency
    cost_per_qualified_lead: str | None
    rewards: dict[str, int]  # visitors by named reward


@dataclass(frozen=True)
class BreakdownRow(Metrics):
    key: str
    label: str
    previous: Metrics | None


@dataclass(frozen=True)
class BaselineFigures(Counts):
    number: int  # of its first revision
    headline: str
    revision_id: int  # of its last revision


@dataclass(frozen=True)
class HistogramBin:
    reward: float
    visitors: int


@dataclass(frozen=True)
class VariantFigures(Metrics):
    """The metrics cover all baselines in the date range. From `weight` on, it is the current baseline, for all time."""

    id: int
    key: str
    name: str
    status: str
    revision_id: int | None  # of the current revision
    previous: Metrics | None
    ideas: tuple[BaselineFigures, ...]  # newest first
    weight: float | None  # None while Redis is unavailable
    chance_best: float | None  # None unless it is compared
    comparable_rate: Interval | None  # in `Recommendation.unit` per visitor, on the same visitors; of its best page
    histogram: tuple[HistogramBin, ...]
    mean_reward: float | None  # of that histogram
    estimate: float | None  # the learner's, which weighs recent visitors more
    upper_bound: float | None


@dataclass(frozen=True)
class SegmentVariant(Counts):
    key: str
    weight: float | None


@dataclass(frozen=True)
class SegmentFigures(Counts):
    device: str
    source: str
    variants: tuple[SegmentVariant, ...]


@dataclass(frozen=True)
class SegmentWinner:
    segment: dict[str, str]  # a device, a source or both
    variant: str
    name: str  # of the page


@dataclass(frozen=True)
class ComparedPage:
    variant: str
    combination: str | None  # None for a variant without elements
    name: str
    options: dict[str, str]  # option labels by element label
    comparable_rate: Interval
    chance_best: float


@dataclass(frozen=True)
class OptionFigures:
    key: str
    label: str
    lift: Interval  # over the average of the element's options
    chance_best: float  # among them


@dataclass(frozen=True)
class ElementFigures:
    variant: str
    id: str
    label: str
    matters: bool | None  # False if its options are within 10% of each other, and None while that is unknown
    options: tuple[OptionFigures, ...]  # best first


@dataclass(frozen=True)
class Recommendation:
    sentence: str
    status: RecommendationStatus
    variant: str | None = None  # the leader's key
    combination: str | None = None  # of that variant, if it has elements
    is_ready: bool = False
    expected_loss: float | None = None  # of keeping only `variant`, as a share of the best variant's result
    more_visitors: int | None = None  # until it is ready
    more_days: int | None = None  # the same, at the recent traffic
    unit: str = "leads"  # what is compared
    segment_winners: tuple[SegmentWinner, ...] = ()
    compared: tuple[ComparedPage, ...] = ()  # the leader, the runner-up and the next best


@dataclass(frozen=True)
class VerdictFigures:
    sentence: str
    leader: str | None = None  # a variant's key, like `runner_up`
    runner_up: str | None = None
    settled: bool = False
    lift: Interval | None = None
    more_visitors: int | None = None


@dataclass(frozen=True)
class WeightsFigures:
    known: bool
    stale: bool
    updated_at: float | None
    explanation: str


@dataclass(frozen=True)
class VariantSales:
    """The intervals are per visitor of the current baseline, and None without data."""

    key: str
    sales: int  # for all time and all baselines
    without_form: int  # those of its sales to visitors who did not submit
    leads: Interval | None
    last_touch_sales: Interval | None  # these four include the sales that are still expected
    extra_sales: Interval | None
    last_touch_revenue: Interval | None
    extra_revenue: Interval | None
    intention_to_treat: Interval | None  # sales so far that carry a visitor id, with or without a submit
    chance_best: float | None  # on `SalesFigures.measure`; None unless it is compared
    expected_sales: float  # still to come from the existing leads of all its baselines
    expected_revenue: float


@dataclass(frozen=True)
class SalesFigures:
    """For all time, whatever the date range."""

    measure: str  # "revenue" if that is the goal, and otherwise "sales"
    verdict: VerdictFigures  # on that measure, whatever the goal
    disagreement: str | None
    sales: int
    currency: str  # that of most sales, and of every estimate of revenue
    revenue_by_currency: dict[str, str]
    expected_sales: float
    expected_revenue: float
    expected_sales_interval: Interval | None
    variants: tuple[VariantSales, ...]
    discounted: bool  # False with no earlier history: extra sales then equal last-touch sales
    median_delay: float | None  # seconds from a lead to its sale
    complete_until: float | None  # Unix time; leads age only until then
    complete_on: str  # that time's local date, formatted
    waiting_for: str  # the sales source that limits `complete_until`, if any
    with_visitor_id: int  # sales
    simulated: bool
    assumptions: tuple[str, ...]
    is_like_for_like: bool = False  # The extra figure of `measure` is then `VariantFigures.comparable_rate`.


@dataclass(frozen=True)
class Period:
    start: date | None
    end: date | None


@dataclass(frozen=True)
class CampaignReport:
    campaign: str
    goal: str
    at: float
    recommendation: Recommendation  # from all of the campaign's data, like `verdict`
    verdict: VerdictFigures
    time_zone: str
    period: Period
    previous_period: Period | None
    currency: str
    spend_currency: str
    totals: Metrics
    previous: Metrics | None
    returning_visitors: int  # counted for a second variant or baseline, but not again in `totals`
    variants: tuple[VariantFigures, ...]
    elements: tuple[ElementFigures, ...]
    best_combinations: tuple[ComparedPage, ...]  # one for each variant with elements
    by: str | None
    breakdown: tuple[BreakdownRow, ...] | None
    sales: SalesFigures | None  # None until a sale is attributed
    leads_gained: Interval  # over an equal split, estimated
    weights: WeightsFigures
    segments: tuple[SegmentFigures, ...]  # for all time, by descending visitors
    imbalance: str | None
    analyzed_at: float | None  # when the recommendation and the other estimates were computed
    not_counted: dict[str, int] | None  # requests by reason; None while Redis is unavailable
    held_leads: int
    leads_without_visit: int
    visitors_are_page_views: bool
