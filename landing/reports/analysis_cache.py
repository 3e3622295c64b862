"""Stores each campaign's `Analysis`, so that no web request has to fit a model."""

from dataclasses import dataclass, field, replace
from functools import cache

from django.db.models import QuerySet
from pydantic import TypeAdapter, ValidationError

from landing.campaigns.models import Campaign
from landing.optimization.services import IDLE_UPDATE_INTERVAL_SECONDS
from landing.reports.models import CachedAnalysis
from landing.reports.results import ComparedPage, ElementFigures, SalesFigures, SegmentWinner
from landing.sales.models import SalesSyncState, Summary
from learner.verdict import Interval
lazy from landing.reports import analysis

LARGE_MAX_AGE_SECONDS = 60
# With n campaigns that have new data, each is updated every n ** INTERVAL_EXPONENT seconds: 1 for one, and 577 for 200.
INTERVAL_EXPONENT = 1.2


@dataclass(frozen=True)
class Comparison:
    """The learner's recommendation, for pages in place of actions."""

    unit: str  # what `comparable_rate` counts per visitor
    is_on_goal: bool  # False while leads stand in for sales or revenue
    status: str
    pages: tuple[ComparedPage, ...]  # the leader, the runner-up, and then by descending rate
    is_settled: bool
    expected_loss: float
    more_visitors: int | None
    lift: Interval | None
    elements: tuple[ElementFigures, ...]
    segment_winners: tuple[SegmentWinner, ...]

    @property
    def leader(self) -> ComparedPage:
        return self.pages[0]

    @property
    def runner_up(self) -> ComparedPage:
        return self.pages[1]


@dataclass(frozen=True)
class Analysis:
    """Everything in a report that needs a fitted model."""

    computed_at: float | None = None
    is_current: bool = False  # False if the campaign's variants or settings have changed since
    is_large: bool = False  # It takes seconds to compute.
    comparison: Comparison | None = None  # None with fewer than two variants, or with no conversion
    daily_visitors: float = 0  # the recent average
    leads_gained: Interval = field(default_factory=lambda: Interval(0.0, 0.0, 0.0))
    imbalance: str | None = None
    sales: SalesFigures | None = None


@cache
def _get_adapter() -> TypeAdapter[Analysis]:
    return TypeAdapter(Analysis)


def load_analysis(campaign: Campaign) -> Analysis:
    row = CachedAnalysis.objects.filter(pk=campaign.pk).first()
    try:
        stored = _get_adapter().validate_json(row.data if row else "{}")
    except ValidationError:  # Another release wrote it.
        CachedAnalysis.objects.filter(pk=campaign.pk).delete()
        return Analysis()
    if row and row.cache_version != campaign.cache_version:
        return replace(stored, is_current=False, comparison=None)
    return stored


def update_analysis(campaign: Campaign, now: float) -> None:
    # The version is read first, so that a concurrent change leaves the result outdated.
    data_version = _get_data_versions(Campaign.objects.filter(pk=campaign.pk))[campaign.pk]
    data = _get_adapter().dump_json(analysis.compute_analysis(campaign, now)).decode()
    values = {"cache_version": campaign.cache_version, "data_version": data_version, "computed_at": now, "data": data}
    CachedAnalysis.objects.update_or_create(campaign=campaign, defaults=values)


def update_analysis_if_outdated(campaign: Campaign, now: float) -> None:
    """A large campaign's analysis is reused for LARGE_MAX_AGE_SECONDS, even if there is new data."""
    stored = load_analysis(campaign)
    is_reusable = stored.is_large and abs(now - (stored.computed_at or 0)) < LARGE_MAX_AGE_SECONDS
    _, changed = _list_outdated(Campaign.objects.filter(pk=campaign.pk), now)
    if not stored.is_current or (changed and not is_reusable):
        update_analysis(campaign, now)


def list_due_campaigns(now: float) -> list[int]:
    """Return the ids of the campaigns to analyze: the edited ones, and then those with new data, oldest first."""
    edited, changed = _list_outdated(Campaign.objects.filter(is_deleting=False), now)
    return edited + [pk for at, pk in sorted(changed) if abs(now - at) >= len(changed) ** INTERVAL_EXPONENT]


def _list_outdated(campaigns: QuerySet[Campaign], now: float) -> tuple[list[int], list[tuple[float, int]]]:
    data_versions = _get_data_versions(campaigns)
    cached_fields = (f"cached_analysis__{name}" for name in ("cache_version", "data_version", "computed_at"))
    edited, changed = [], []
    for pk, status, cache_version, cached_version, data_version, computed_at in campaigns.values_list(
        "pk", "status", "cache_version", *cached_fields
    ):
        if cached_version != cache_version:
            edited.append(pk)
        elif data_version != data_versions.get(pk) or (
            status == Campaign.Status.LIVE and abs(now - computed_at) > IDLE_UPDATE_INTERVAL_SECONDS
        ):
            changed.append((computed_at, pk))
    return edited, changed


def _get_data_versions(campaigns: QuerySet[Campaign]) -> dict[int, str]:
    sales_version = SalesSyncState.objects.values_list("shared_version", flat=True).first()
    summaries = Summary.objects.filter(campaign__in=campaigns).values_list("pk", "changed_version", "built_at")
    summary_versions = {pk: f"{changed_version} {built_at}" for pk, changed_version, built_at in summaries}
    return {
        pk: f"{epoch} {version} {sales_version} {summary_versions.get(pk)}"
        for pk, epoch, version in campaigns.values_list("pk", "aggregate_version__epoch", "aggregate_version__version")
    }
