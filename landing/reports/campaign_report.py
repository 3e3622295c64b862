"""A campaign's report. The dashboard, `stats` and the API all show it, so they cannot disagree."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from typing import Any

from django.db.models import Q, Sum
from pydantic import TypeAdapter

from landing.campaigns.models import Campaign
from landing.core import clock
from landing.leads.models import Lead
from landing.optimization.variants import VariantEntry, list_variants, parse_action
from landing.reports import breakdowns, columns, dimensions, results, sales_measures, selectors
from landing.reports.analysis_cache import Analysis, load_analysis
from landing.reports.date_ranges import ALL_TIME, DateRange
from landing.reports.recommendations import RecommendationBuilder
from landing.reports.results import CampaignReport, Metrics
from landing.reports.serving_state import ServingState, load_serving_state
from landing.reports.totals import Currencies, Totals, get_count_fields, sum_totals
from landing.rewards import histograms, periods, segments
from landing.rewards.models import ConversionStep
from landing.rewards.services import count_leads_without_visit
from landing.sales import money


def build_campaign_report(
    campaign: Campaign,
    date_range: DateRange = ALL_TIME,
    by: str | None = None,
    now: float | None = None,
    *,
    with_advanced: bool = True,
) -> CampaignReport:
    """Read current counts from SQL, and the estimates from the cached analysis. It fits no model.

    Without `with_advanced`, the segments and the reward histograms are empty.
    """
    now = clock.get_timestamp() if now is None else now
    entries, analysis, previous_range = list_variants(campaign), load_analysis(campaign), date_range.previous
    serving = load_serving_state(campaign, entries)
    totals = {
        period: selectors.get_totals_by_campaign([campaign.pk], period)[campaign.pk]
        for period in {ALL_TIME, date_range, previous_range or ALL_TIME}
    }
    lifetime = totals[ALL_TIME]
    currencies = Currencies(
        lifetime.currencies.revenue, totals[date_range].currencies.spend or lifetime.currencies.spend
    )

    builder = RecommendationBuilder(campaign, entries, analysis, lifetime.visitors, currencies.revenue)
    recommendation = builder.build_recommendation()
    verdict = builder.build_verdict(recommendation)
    variants = _build_variants(campaign, entries, date_range, currencies, analysis, serving, with_advanced)
    return CampaignReport(
        campaign=campaign.slug,
        goal=campaign.goal,
        at=now,
        recommendation=recommendation,
        verdict=verdict,
        time_zone=campaign.time_zone,
        period=results.Period(date_range.start, date_range.end),
        previous_period=results.Period(previous_range.start, previous_range.end) if previous_range else None,
        currency=currencies.revenue,
        spend_currency=currencies.spend,
        totals=Metrics(**totals[date_range].get_metric_fields(currencies)),
        previous=Metrics(**totals[previous_range].get_metric_fields(currencies)) if previous_range else None,
        returning_visitors=max(sum(variant.visitors for variant in variants) - totals[date_range].visitors, 0),
        variants=variants,
        elements=analysis.comparison.elements if analysis.comparison else (),
        best_combinations=tuple(pages[0] for pages in _group_compared_pages(analysis).values() if pages[0].options),
        by=by,
        breakdown=breakdowns.build_breakdown(campaign, entries, date_range, by, currencies) if by else None,
        sales=_complete_sales_figures(campaign, analysis, lifetime, variants, verdict),
        leads_gained=analysis.leads_gained,
        weights=serving.describe_weights(campaign, now),
        segments=_build_segments(campaign, entries, serving) if with_advanced else (),
        imbalance=analysis.imbalance,
        analyzed_at=analysis.computed_at,
        not_counted=serving.excluded_requests,
        held_leads=Lead.objects.filter(campaign=campaign, status=Lead.Status.HELD).count(),
        leads_without_visit=count_leads_without_visit(campaign.pk),
        visitors_are_page_views=not campaign.use_cookies,
    )


def serialize_report(report: CampaignReport) -> dict[str, Any]:
    """Return the report as JSON-serializable data."""
    return dict(_get_adapter().dump_python(report, mode="json"))


def format_report_csv(report: CampaignReport) -> str:
    """Return the breakdown as CSV, or the variants if the report has no breakdown."""
    rows = report.variants if report.breakdown is None else report.breakdown
    return columns.format_csv(report.by or "variant", [(row.key, row) for row in rows])


@cache
def _get_adapter() -> TypeAdapter[CampaignReport]:
    return TypeAdapter(CampaignReport)


def _build_variants(
    campaign: Campaign,
    entries: list[VariantEntry],
    date_range: DateRange,
    currencies: Currencies,
    analysis: Analysis,
    serving: ServingState,
    with_histograms: bool,
) -> tuple[results.VariantFigures, ...]:
    by_baseline = breakdowns.group_by_baseline(
        selectors.get_totals_by_key([campaign.pk], date_range, dimensions.ACTION)
    )
    previous = None
    if previous_range := date_range.previous:
        previous = breakdowns.group_by_variant(
            selectors.get_totals_by_key([campaign.pk], previous_range, dimensions.ACTION)
        )
    reward_histograms = _load_reward_histograms(campaign) if with_histograms else defaultdict(Counter)
    is_on_goal = analysis.comparison is not None and analysis.comparison.is_on_goal
    compared_pages = _group_compared_pages(analysis)

    def build_variant(entry: VariantEntry) -> results.VariantFigures:
        variant, histogram = entry.variant, reward_histograms[parse_action(entry.action)]
        pages, (estimate, upper_bound) = compared_pages[variant.key], serving.get_estimate(entry)
        baselines = [(baseline, by_baseline[variant.pk, baseline.number]) for baseline in entry.baselines]
        return results.VariantFigures(
            **sum_totals(totals for _, totals in baselines).get_metric_fields(currencies, has_spend=False),
            id=variant.pk,
            key=variant.key,
            name=entry.label,
            status=variant.status,
            revision_id=variant.revision_id,
            previous=None
            if previous is None
            else Metrics(**previous[variant.pk].get_metric_fields(currencies, has_spend=False)),
            ideas=tuple(
                results.BaselineFigures(
                    **get_count_fields(totals.visitors, totals.leads, totals.downloads),
                    number=baseline.number,
                    headline=baseline.headline,
                    revision_id=baseline.revision_id,
                )
                for baseline, totals in baselines
            ),
            weight=serving.get_weight(entry),
            chance_best=min(sum(page.chance_best for page in pages), 1.0) if pages and is_on_goal else None,
            comparable_rate=pages[0].comparable_rate if pages else None,
            histogram=tuple(results.HistogramBin(*item) for item in sorted(histogram.items())),
            mean_reward=sum(reward * count for reward, count in histogram.items()) / histogram.total()
            if histogram
            else None,
            estimate=estimate,
            upper_bound=upper_bound,
        )

    return tuple(map(build_variant, entries))


def _group_compared_pages(analysis: Analysis) -> defaultdict[str, list[results.ComparedPage]]:
    """Return each variant's pages, best first."""
    pages = defaultdict(list)
    for page in analysis.comparison.pages if analysis.comparison else ():
        pages[page.variant].append(page)
    return pages


def _load_reward_histograms(campaign: Campaign) -> defaultdict[tuple[int, int], Counter[float]]:
    """Return the visitors by reward, for each variant id and baseline number."""
    get_reward = histograms.get_reward_function(campaign)
    rows = campaign.visit_aggregates.filter(span=periods.YEAR, count__gt=0).values_list("action", "stage", "bonus")
    result: defaultdict[tuple[int, int], Counter[float]] = defaultdict(Counter)
    for action, stage, bonus, count in rows.annotate(total=Sum("count")):
        result[parse_action(action)][get_reward(stage, bonus)] += int(count)
    return result


def _build_segments(
    campaign: Campaign, entries: list[VariantEntry], serving: ServingState
) -> tuple[results.SegmentFigures, ...]:
    sums = {
        step.name.lower(): Sum("count", filter=Q(stage__gte=step), default=0) for step in ConversionStep if step >= 0
    }
    rows = campaign.visit_aggregates.filter(span=periods.YEAR, count__gt=0).values_list("segment", "action")
    counts: defaultdict[str, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0, 0]))
    for segment, action, *row_counts in rows.annotate(**sums):
        cell = counts[segment][parse_action(action)[0]]
        cell[:] = [total + int(count) for total, count in zip(cell, row_counts, strict=True)]
    figures = (
        results.SegmentFigures(
            **get_count_fields(*map(sum, zip(*by_variant.values(), strict=True))),
            device=segments.parse_segment(segment)["device"],
            source=segments.parse_segment(segment)["source"],
            variants=tuple(
                results.SegmentVariant(
                    **get_count_fields(*by_variant[entry.variant.pk]),
                    key=entry.variant.key,
                    weight=serving.get_weight(entry, segment),
                )
                for entry in entries
            ),
        )
        for segment, by_variant in sorted(counts.items())
    )
    return tuple(sorted(figures, key=lambda segment: -segment.visitors))


def _complete_sales_figures(
    campaign: Campaign,
    analysis: Analysis,
    lifetime: Totals,
    variants: tuple[results.VariantFigures, ...],
    verdict: results.VerdictFigures,
) -> results.SalesFigures | None:
    """Bring the counts of the cached sales figures up to date. With a sales goal, use the report's own verdict."""
    if analysis.sales is None or not lifetime.sales:
        return None
    sales = replace(
        analysis.sales, sales=lifetime.sales.total(), revenue_by_currency=money.serialize_amounts(lifetime.revenue)
    )
    if campaign.has_sales_goal:
        chances = {variant.key: variant.chance_best for variant in variants}
        rows = tuple(replace(row, chance_best=chances.get(row.key)) for row in sales.variants)
        sales = replace(sales, verdict=verdict, variants=rows)
        if analysis.comparison and analysis.comparison.unit == sales.measure:
            rates: dict[str, Any] = {variant.key: variant.comparable_rate for variant in variants}
            changes: dict[str, Any] = {row.key: {f"extra_{sales.measure}": rates.get(row.key)} for row in rows}
            rows = tuple(replace(row, **changes[row.key]) for row in rows)
            sales = replace(sales, variants=rows, is_like_for_like=True)
    return replace(sales, disagreement=sales_measures.describe_disagreement(sales, variants))
