"""The template context of a campaign's results screen."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.http import QueryDict

from landing.campaigns.models import Campaign
from landing.console.dashboard import charts, tables
from landing.reports import columns, formatting, sales_measures
from landing.reports.campaign_report import build_campaign_report
from landing.reports.date_ranges import ALL_TIME, DateRange
from landing.reports.results import CampaignReport, HistogramBin, SalesFigures, VariantFigures
from landing.reports.timeline import build_timeline

MAX_HISTOGRAM_BARS = 6  # besides the bar for no reward
MAX_LISTED_VARIANTS = 20  # unless the URL has variants=all
MAX_DETAILED_VARIANTS = formatting.COLOUR_COUNT  # in the charts, histograms, segments and sales cards


class VariantRow(NamedTuple):
    variant: VariantFigures
    colour: int


class HistogramBar(NamedTuple):
    reward: str
    meaning: str
    visitors: int


class FunnelStep(NamedTuple):
    number: int
    share: float | None
    denominator: str


def build_dashboard_context(campaign: Campaign, date_range: DateRange, query: QueryDict) -> dict[str, Any]:
    is_advanced = "advanced" in query
    report = build_campaign_report(campaign, date_range, tables.get_dimension_name(query), with_advanced=is_advanced)
    rows = [VariantRow(variant, formatting.get_colour_index(index)) for index, variant in enumerate(report.variants)]
    detailed = _select_detailed_rows(report, rows)
    is_partial = len(detailed) == MAX_DETAILED_VARIANTS < len(rows)
    has_sales_goal = campaign.has_sales_goal
    total_columns = columns.select_columns(report.totals, report.previous, has_sales_goal=has_sales_goal)
    variant_columns = [column for column in total_columns if column not in columns.SPEND_COLUMNS]
    listed = rows
    if query.get("variants") != "all":
        by_importance = sorted(rows, key=lambda row: (-(row.variant.chance_best or 0), -row.variant.visitors))
        listed = sorted(by_importance[:MAX_LISTED_VARIANTS], key=lambda row: row.variant.id)
    context = {
        "report": report,
        "notices": formatting.build_notices(report),
        "total_cells": columns.build_cells(total_columns, report.totals, report.previous),
        "variant_columns": variant_columns,
        "variant_rows": [
            (*row, columns.build_cells(variant_columns, row.variant, row.variant.previous)) for row in listed
        ],
        "rate_scale": max((variant.ctr_high for variant in report.variants if variant.visitors), default=1),
        "breakdown": tables.build_breakdown_table(report, query),
        "detailed": detailed,
        "is_advanced": is_advanced,
        "is_partial": is_partial,
    }
    context |= _build_recommendation_context(campaign, report, rows)
    context |= _build_chart_context(campaign, date_range, report.at, detailed, is_partial)
    context |= _build_advanced_context(campaign, report, detailed)
    if report.sales:
        context |= _build_sales_context(report, report.sales, detailed, date_range)
    return context


def _select_detailed_rows(report: CampaignReport, rows: list[VariantRow]) -> list[VariantRow]:
    """Return the leader and the variants with most visitors, in the campaign's order."""
    candidates = [row for row in rows if row.variant.visitors or row.variant.histogram or row.variant.sales]
    candidates.sort(key=lambda row: (row.variant.key != report.recommendation.variant, -row.variant.visitors))
    return sorted(candidates[:MAX_DETAILED_VARIANTS], key=lambda row: row.variant.id)


def _build_recommendation_context(campaign: Campaign, report: CampaignReport, rows: list[VariantRow]) -> dict[str, Any]:
    recommendation = report.recommendation
    rows_by_key = {row.variant.key: row for row in rows}
    compared = sorted(recommendation.compared, key=lambda page: -page.comparable_rate.value)
    leader = rows_by_key[recommendation.variant].variant if recommendation.variant else None
    element_groups = [
        (*rows_by_key[page.variant], page, [element for element in report.elements if element.variant == page.variant])
        for page in report.best_combinations
    ]
    lifts = [option.lift for element in report.elements for option in element.options]
    can_promote = campaign.status == Campaign.Status.LIVE and recommendation.status in ("ready", "equivalent")
    return {
        "compared": [(page, rows_by_key[page.variant].colour, page.comparable_rate) for page in compared],
        "element_groups": element_groups,
        "lift_scale": max((max(-lift.low, lift.high) for lift in lifts), default=1),
        "compared_scale": max((page.comparable_rate.high for page in compared), default=1),
        "rate_label": formatting.get_comparable_rate_label(recommendation.unit),
        "promotable": leader if can_promote else None,
    }


def _build_chart_context(
    campaign: Campaign, date_range: DateRange, now: float, detailed: list[VariantRow], is_partial: bool
) -> dict[str, Any]:
    timeline = build_timeline(campaign, date_range, now, {row.variant.id for row in detailed} if is_partial else None)
    # Ingestion continues during the request, so the timeline and the report may differ in their variants.
    plotted_ids = {pk for period in timeline.periods for pk, counts in period.counts.items() if counts.visitors}
    series = [
        charts.Series(variant.id, variant.name, colour, variant.status == "live")
        for variant, colour in detailed
        if variant.id in plotted_ids
    ]
    return {
        "timeline": timeline,
        "series": series,
        "rate_chart": series and charts.build_rate_chart(timeline.periods, series),
        "share_chart": series and charts.build_share_chart(timeline.periods, series),
    }


def _build_advanced_context(campaign: Campaign, report: CampaignReport, detailed: list[VariantRow]) -> dict[str, Any]:
    keys = {row.variant.key for row in detailed}
    return {
        "histograms": [
            (variant, colour, build_histogram_bars(campaign, variant.histogram), visitors)
            for variant, colour in detailed
            if (visitors := sum(bin.visitors for bin in variant.histogram))
        ],
        "bound_scale": max(
            (max(variant.upper_bound or 0, variant.estimate or 0) for variant, _ in detailed), default=0
        ),
        "segments": [(segment, [cell for cell in segment.variants if cell.key in keys]) for segment in report.segments],
    }


def _build_sales_context(
    report: CampaignReport, sales: SalesFigures, detailed: list[VariantRow], date_range: DateRange
) -> dict[str, Any]:
    keys, sales_by_key = {row.variant.key for row in detailed}, {row.key: row for row in sales.variants}
    measures = [
        measure._replace(rows=[row for row in measure.rows if row.key in keys or row.is_highest])
        for measure in sales_measures.build_measures(sales, report.variants)
    ]
    funnel = [
        (variant, colour, row, _build_funnel_steps(variant, row.without_form, report.totals.visitors))
        for variant, colour in detailed
        if date_range == ALL_TIME and (row := sales_by_key.get(variant.key))
    ]
    return {"sales": sales, "measures": measures, "funnel": funnel}


def _build_funnel_steps(variant: VariantFigures, sales_without_form: int, total_visitors: int) -> list[FunnelStep]:
    steps = (
        (variant.visitors, variant.visitors, total_visitors, "all"),
        (variant.leads, variant.leads, variant.visitors, "visitors"),
        (variant.downloads, variant.downloads, variant.leads, "leads"),
        (variant.sales, max(variant.sales - sales_without_form, 0), variant.leads, "leads"),
    )
    return [FunnelStep(number, part / total if total else None, name) for number, part, total, name in steps]


def build_histogram_bars(campaign: Campaign, histogram: Sequence[HistogramBin]) -> list[HistogramBar]:
    """The built-in rewards always have a bar. Above MAX_HISTOGRAM_BARS distinct rewards, bars are ranges."""
    meanings = {campaign.submit_reward + campaign.download_reward: "Downloaded"} if campaign.file else {}
    meanings |= {campaign.submit_reward: "Submitted", 0.0: "Nothing yet"}
    visitors = dict.fromkeys(meanings, 0) | {bin.reward: bin.visitors for bin in histogram}
    if len(visitors) <= MAX_HISTOGRAM_BARS + 1:
        return [
            HistogramBar(formatting.format_reward(reward), meanings.get(reward, ""), count)
            for reward, count in sorted(visitors.items())
        ]
    step, counts = max(visitors) / MAX_HISTOGRAM_BARS, [0] * (MAX_HISTOGRAM_BARS + 1)
    for reward, count in visitors.items():
        counts[min(math.ceil(reward / step), MAX_HISTOGRAM_BARS)] += count
    return [
        HistogramBar(f"≤{formatting.format_reward(index * step)}" if index else "0", "", count)
        for index, count in enumerate(counts)
    ]
