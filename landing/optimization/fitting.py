"""Fits a campaign's learner. The weights and the recommendation both come from here, so they cannot disagree."""

from dataclasses import dataclass, replace

from landing.campaigns.models import Campaign
from landing.optimization import funnels
from landing.optimization.variants import Page, VariantEntry, find_pages
from landing.rewards import histograms
from landing.rewards.bins import Bins
from landing.sales.arrays import SalesArrays
from landing.sales.models import Summary
from learner import Learner, create_learner
from learner.sales import Goal, estimate_qualified_worth, lead_worth

DEFAULT_LEARNER = "interval_estimate"


@dataclass(frozen=True)
class Fit:
    learner: Learner  # Its actions are page labels, because it names them in its explanation.
    uses_sales: bool


def get_sales_measure(campaign: Campaign) -> Goal:
    return "revenue" if campaign.goal == Campaign.Goal.REVENUE else "sales"


def get_worth_unit(campaign: Campaign) -> str:
    return "qualified leads" if campaign.goal == Campaign.Goal.QUALIFIED else get_sales_measure(campaign)


def fit_learner(
    campaign: Campaign, entries: list[VariantEntry], pages: list[Page], bins: Bins, delays: list[int], now: float
) -> Fit:
    """Fit the campaign's learner, with one action for each of `pages`, to the campaign's goal."""
    labels, elements = {page.action: page.label for page in pages}, get_elements_by_action(entries, pages, bins)
    learner = create_learner(
        campaign.learner,
        list(labels.values()),
        seed=campaign.pk,
        elements={labels.get(action, action): options for action, options in elements.items()},
        **campaign.learner_parameters,
    )
    if worth := _estimate_lead_worth(campaign, bins, list(labels), elements, now):
        learner.set_worth({label: worth[action] for action, label in labels.items()})
    get_reward = histograms.get_lead_indicator if worth else histograms.get_reward_function(campaign)
    table = histograms.build_histograms(bins, get_reward, delays)
    learner.load(replace(table, actions=tuple(labels.get(action, action) for action in table.actions)), now)
    return Fit(learner, bool(worth))


def get_elements_by_action(entries: list[VariantEntry], pages: list[Page], bins: Bins) -> dict[str, dict[str, str]]:
    """Include paused combinations, because their visits still inform the effects of the other options."""
    visited = find_pages(entries, {bin.action for bin in bins})
    return {page.action: page.options for page in (*pages, *visited) if page.options}


def _estimate_lead_worth(
    campaign: Campaign, bins: Bins, actions: list[str], elements: dict[str, dict[str, str]], now: float
) -> dict[str, tuple[float, float]] | None:
    """Return the mean and standard deviation of a lead's worth by action, or None if only leads count so far.

    It never builds a summary, which can take seconds. A new summary marks the weights as outdated.
    """
    if campaign.goal == Campaign.Goal.LEADS:
        return None
    if campaign.goal == Campaign.Goal.QUALIFIED:
        all_actions, cohorts, reviews = funnels.load_reviews(campaign, bins, actions, now)
        has_both_outcomes = 0 < reviews.is_qualified.sum() < len(reviews.is_qualified)
        return estimate_qualified_worth(all_actions, cohorts, reviews, elements) if has_both_outcomes else None
    data = Summary.objects.filter(pk=campaign.pk).values_list("data", flat=True).first()
    if not data or not len((arrays := SalesArrays.from_bytes(bytes(data))).sales):
        return None
    return lead_worth(funnels.build_funnel(campaign, arrays, bins, actions, now), get_sales_measure(campaign), elements)
