"""Estimates of a campaign's sales per visitor, and of the sales that are still expected."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime

from landing.campaigns.models import Campaign
from landing.optimization import fitting, funnels
from landing.optimization.variants import Page, VariantEntry, get_action_labels, parse_action
from landing.reports import breakdowns, dimensions, formatting, selectors
from landing.reports.date_ranges import ALL_TIME
from landing.reports.recommendations import describe_ending
from landing.reports.results import SalesFigures, VariantSales, VerdictFigures
from landing.reports.totals import sum_totals
from landing.rewards.bins import SCALE, Bins
from landing.sales import money, summaries
from landing.sales.arrays import SalesArrays
from learner.sales import Funnel, SalesReport, WeightedSums, intention_to_treat, sales_report
from learner.verdict import Interval


def build_sales_figures(
    campaign: Campaign, entries: list[VariantEntry], compared: list[Page], bins: Bins, now: float
) -> SalesFigures | None:
    if not summaries.has_sales(campaign):
        return None
    by_variant = breakdowns.group_by_variant(selectors.get_totals_by_key([campaign.pk], ALL_TIME, dimensions.ACTION))
    totals = sum_totals(by_variant.values())
    arrays, measure = summaries.get_arrays(campaign), fitting.get_sales_measure(campaign)
    funnel = funnels.build_funnel(
        campaign, arrays, bins, [*(entry.action for entry in entries), *(page.action for page in compared)], now
    )
    keys, ending = {page.action: page.variant_key for page in compared}, describe_ending(campaign, entries)
    report = sales_report(
        funnel,
        measure,
        live=list(keys),
        names=get_action_labels(entries),
        competing=not ending,
        elements=fitting.get_elements_by_action(entries, compared, bins),
    )
    intention_to_treat_rates = _estimate_intention_to_treat(arrays, bins)
    actions_by_variant = defaultdict(list)
    for action in report.actions:
        actions_by_variant[parse_action(action)[0]].append(action)

    def build_row(entry: VariantEntry) -> VariantSales:
        """The rates of a variant with elements are those of the page that is likeliest to be best."""
        actions = actions_by_variant[entry.variant.pk]
        baselines = [report.actions[action] for action in actions]
        chances = {action: report.actions[action].chance_best for action in actions if action in keys}
        best_action = max(chances, key=chances.__getitem__, default=entry.action)
        current = report.actions[best_action]
        return VariantSales(
            key=entry.variant.key,
            sales=by_variant[entry.variant.pk].sales.total(),
            without_form=sum(arrays.without_form.get(action, 0) for action in actions),
            leads=current.leads,
            last_touch_sales=current.last_touch_sales,
            extra_sales=current.extra_sales,
            last_touch_revenue=current.last_touch_revenue,
            extra_revenue=current.extra_revenue,
            intention_to_treat=intention_to_treat_rates.get(best_action),
            chance_best=sum(chances.values()) if report.leader and chances else None,
            expected_sales=sum(baseline.expected_sales for baseline in baselines),
            expected_revenue=sum(baseline.expected_revenue for baseline in baselines),
        )

    rows = tuple(map(build_row, entries))
    complete_on = ""
    if arrays.as_of is not None:
        complete_on = formatting.format_date(datetime.fromtimestamp(arrays.as_of, campaign.zone).date())
    return SalesFigures(
        measure=measure,
        verdict=VerdictFigures(
            sentence=f"{ending}. {report.sentence}" if ending and report.leader else report.sentence,
            leader=keys.get(report.leader or ""),
            runner_up=keys.get(report.runner_up or ""),
            settled=report.settled,
        ),
        disagreement=None,
        sales=totals.sales.total(),
        currency=totals.currencies.revenue,
        revenue_by_currency=money.serialize_amounts(totals.revenue),
        expected_sales=sum(row.expected_sales for row in rows),
        expected_revenue=sum(row.expected_revenue for row in rows),
        expected_sales_interval=report.expected_sales,
        variants=rows,
        discounted=report.discounted,
        median_delay=report.median_delay,
        complete_until=arrays.as_of,
        complete_on=complete_on,
        waiting_for=arrays.waiting_for,
        with_visitor_id=arrays.with_visit,
        simulated=arrays.simulated,
        assumptions=(
            *_list_model_assumptions(report, funnel),
            *_list_data_assumptions(arrays, complete_on, totals.sales),
        ),
    )


def _list_model_assumptions(report: SalesReport, funnel: Funnel) -> Iterator[str]:
    window, horizon = formatting.format_duration(funnel.window), formatting.format_duration(report.horizon)
    if (baseline := funnel.baseline) is None:
        yield (
            "There is no earlier sales history for known contacts, so nothing is discounted: "
            "extra sales equal last-touch sales."
        )
    else:
        yield (
            f"Extra sales are an estimate. Known contacts made {100 * baseline.purchases / baseline.contacts:.1f} "
            f"purchases per 100 people in an earlier {window}, so sales to them at that pace are not "
            "credited to the page."
        )
        yield (
            "This assumes that the earlier pace still holds, that new contacts would rarely buy anyway, "
            "and that a page acts only through its form."
        )
    yield (
        "Figures per visitor include sales still to come, assuming that every variant's leads take equally long to buy."
    )
    if 60 <= report.horizon < funnel.window:
        yield (
            f"The sales data cover at most {horizon} of any lead's {window}. "
            "Estimates stop there, so more may arrive than is shown as expected."
        )
    if count := report.capped_deal_count:
        deals = "One unusually large deal counts" if count == 1 else f"{count} unusually large deals count"
        yield f"{deals} only in part toward the estimates, so that luck does not pick the winner."


def _list_data_assumptions(arrays: SalesArrays, complete_on: str, sales_by_currency: Counter[str]) -> Iterator[str]:
    if complete_on:
        yield (
            f"The sales are taken as complete up to {complete_on}. The time since then does not count against any lead."
        )
    if len(sales_by_currency) > 1:
        yield (
            f"Estimates of revenue are in {arrays.currency}. No currency is converted: "
            f"a sale in another one counts as an average {arrays.currency} deal there."
        )
    if arrays.with_visit:
        yield (
            "Intention to treat holds only if nearly all sales carry a visitor id, also those to people who skipped "
            f"the form. Here {arrays.with_visit:,} of {sales_by_currency.total():,} do, and "
            f"{sum(arrays.without_form.values()):,} skipped it. "
            "It includes what would have sold anyway, so read the differences between variants."
        )


def _estimate_intention_to_treat(arrays: SalesArrays, bins: Bins) -> dict[str, Interval]:
    if not arrays.with_visit:
        return {}
    inverse, inverse_square = Counter[str](), Counter[str]()
    for bin, sums in bins.items():
        inverse[bin.action] += sums[1]
        inverse_square[bin.action] += sums[2]
    return intention_to_treat(
        {
            action: WeightedSums(total / SCALE, inverse_square[action] / SCALE, *arrays.weighted.get(action, ()))
            for action, total in inverse.items()
        }
    )
