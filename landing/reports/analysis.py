"""Computes everything in a report that needs a fitted model. Only workers and commands run it."""

import math
from dataclasses import astuple, replace

from landing.campaigns.models import Campaign
from landing.optimization import fitting
from landing.optimization.services import is_large_campaign
from landing.optimization.variants import (
    Page,
    VariantEntry,
    find_pages,
    get_action_labels,
    list_live_pages,
    list_variants,
)
from landing.reports.analysis_cache import Analysis, Comparison
from landing.reports.results import ComparedPage, ElementFigures, OptionFigures, SegmentWinner
from landing.reports.sales_estimates import build_sales_figures
from landing.rewards import aggregates, histograms, periods
from landing.rewards.bins import Bins
from landing.rewards.models import AggregateVersion, ConversionStep
from learner.inference.element_effects import ElementEffect
from learner.verdict import Interval, gain_over_equal_split, imbalance

TRAFFIC_WINDOW_SECONDS = 7 * periods.DAY


def compute_analysis(campaign: Campaign, now: float) -> Analysis:
    bins, entries = aggregates.get_current_bins(campaign.pk, now), list_variants(campaign)
    delays = AggregateVersion.objects.filter(pk=campaign.pk).values_list("delays", flat=True).first() or []
    compared = _select_compared_pages(entries, bins)
    # The sales figures come first, because they refresh the summary that the fit reads.
    sales = build_sales_figures(campaign, entries, compared, bins, now)
    has_conversion = any(bin.stage or bin.bonus for bin in bins)
    comparison = (
        _compare_pages(campaign, entries, compared, bins, delays, now) if len(compared) > 1 and has_conversion else None
    )
    if comparison and sales and comparison.unit == sales.measure:
        leader_sales = next(row.sales for row in sales.variants if row.key == comparison.leader.variant)
        comparison = comparison if leader_sales else None  # A variant with no sale is never said to sell most.
    table, labels = histograms.build_histograms(bins, histograms.get_lead_indicator, delays), get_action_labels(entries)
    return Analysis(
        computed_at=now,
        is_current=True,
        is_large=is_large_campaign(len(compared), len(bins)),
        comparison=comparison,
        daily_visitors=_estimate_daily_visitors(bins, now),
        leads_gained=gain_over_equal_split(table),
        imbalance=imbalance(replace(table, actions=tuple(labels.get(action, action) for action in table.actions))),
        sales=sales,
    )


def _select_compared_pages(entries: list[VariantEntry], bins: Bins) -> list[Page]:
    """Return the live pages. After a promotion, also those that the promoted one was compared with."""
    live = list_live_pages(entries)
    if len(live) > 1:
        return live
    return list({page.action: page for page in (*live, *find_pages(entries, {bin.action for bin in bins}))}.values())


def _compare_pages(
    campaign: Campaign, entries: list[VariantEntry], pages: list[Page], bins: Bins, delays: list[int], now: float
) -> Comparison | None:
    fit = fitting.fit_learner(campaign, entries, pages, bins, delays, now)
    result = fit.learner.get_recommendation()
    if result.action is None:
        return None
    unit, scale = (fitting.get_worth_unit(campaign), 1.0) if fit.uses_sales else _get_reward_unit(campaign, bins)
    maximum = math.inf if fit.uses_sales or unit == "value" else 1.0
    elements = {name: element for entry in entries for name, element in entry.elements.items()}
    option_labels = {(name, option.key): option.label for name in elements for option in elements[name].options}
    variant_keys = {name: entry.variant.key for entry in entries for name in entry.elements}
    variant_keys_by_label = {page.label: page.variant_key for page in pages}

    def build_page(page: Page) -> ComparedPage:
        value, low, high = (scale * point for point in astuple(result.rates[page.label]))
        options = {elements[name].label: option_labels[name, key] for name, key in page.options.items()}
        rate = Interval(value, low, min(high, max(maximum, value)))
        return ComparedPage(
            page.variant_key, page.combination, page.label, options, rate, result.chance_best[page.label]
        )

    def build_element(name: str, effect: ElementEffect) -> ElementFigures:
        options = tuple(
            OptionFigures(key, option_labels[name, key], option.lift, option.chance_best)
            for key, option in effect.options.items()
        )
        return ElementFigures(variant_keys[name], elements[name].id, elements[name].label, effect.matters, options)

    def get_rank(page: Page) -> tuple[bool, bool, float]:
        return page.label != result.action, page.label != result.runner_up, -result.rates[page.label].value

    return Comparison(
        unit=unit,
        is_on_goal=fit.uses_sales or campaign.goal == Campaign.Goal.LEADS,
        status=result.status,
        pages=tuple(map(build_page, sorted(pages, key=get_rank))),
        is_settled=result.settled,
        expected_loss=result.expected_loss,
        more_visitors=result.more_visitors,
        lift=result.lift,
        elements=tuple(build_element(name, result.elements[name]) for name in elements if name in result.elements),
        segment_winners=tuple(
            SegmentWinner(dict(context), variant_keys_by_label[label], label)
            for context, label in result.segment_winners
        ),
    )


def _get_reward_unit(campaign: Campaign, bins: Bins) -> tuple[str, float]:
    """Return what the reward consists of, and the factor that converts a mean reward to a rate of that unit."""
    if any(bin.bonus for bin in bins):
        return "value", 1.0
    if not campaign.submit_reward:
        return "downloads", 1 / (campaign.download_reward or 1)
    leads = sum(sums[0] for bin, sums in bins.items() if bin.stage)
    downloads = sum(sums[0] for bin, sums in bins.items() if bin.stage == ConversionStep.DOWNLOADED)
    mean_lead_reward = campaign.submit_reward + campaign.download_reward * downloads / leads
    return "leads and downloads" if campaign.download_reward and downloads else "leads", 1 / mean_lead_reward


def _estimate_daily_visitors(bins: Bins, now: float) -> float:
    """Return the average over the last week, or since the first visit but over at least one day."""
    window_start = (now - TRAFFIC_WINDOW_SECONDS) // periods.DAY * periods.DAY
    first_start = min((bin.start for bin in bins), default=now)
    visitors = sum(sums[0] for bin, sums in bins.items() if bin.start >= window_start)
    return visitors / max((now - max(window_start, first_start)) / periods.DAY, 1)
