"""A campaign's metrics for each value of a dimension."""

from collections import defaultdict

from landing.campaigns.models import Campaign
from landing.optimization.variants import VariantEntry, parse_action
from landing.reports import dimensions, selectors
from landing.reports.date_ranges import DateRange
from landing.reports.results import BreakdownRow, Metrics
from landing.reports.totals import Currencies, Totals
from landing.rewards import visit_tags

MAX_TAG_ROWS = 500  # Further tag values are summed in one row.


def group_by_variant(totals_by_action: dict[str, Totals]) -> defaultdict[int, Totals]:
    result: defaultdict[int, Totals] = defaultdict(Totals)
    for action, totals in totals_by_action.items():
        result[parse_action(action)[0]].add(totals)
    return result


def group_by_baseline(totals_by_action: dict[str, Totals]) -> defaultdict[tuple[int, int], Totals]:
    """Return the totals by variant id and baseline number."""
    result: defaultdict[tuple[int, int], Totals] = defaultdict(Totals)
    for action, totals in totals_by_action.items():
        result[parse_action(action)].add(totals)
    return result


def build_breakdown(
    campaign: Campaign, entries: list[VariantEntry], date_range: DateRange, name: str, currencies: Currencies
) -> tuple[BreakdownRow, ...]:
    """Return the rows of the dimension `name`: days in order, and anything else by descending visitors."""
    dimension = dimensions.DIMENSIONS[name]
    labels = {entry.variant.key: entry.label for entry in entries} if dimension is dimensions.ACTION else {}

    def load_totals(period: DateRange) -> defaultdict[str, Totals]:
        totals = selectors.get_totals_by_key([campaign.pk], period, dimension)
        if dimension is not dimensions.ACTION:
            return totals
        by_variant = group_by_variant(totals)
        return defaultdict(Totals, {entry.variant.key: by_variant[entry.variant.pk] for entry in entries})

    current = load_totals(date_range)
    previous = load_totals(date_range.previous) if date_range.previous and dimension is not dimensions.DAY else None
    if dimension.stored_as in visit_tags.NAMES:
        by_importance = sorted(current, key=lambda key: _get_importance(current[key]), reverse=True)
        for key in set(by_importance[MAX_TAG_ROWS:]) - {visit_tags.OVERFLOW}:
            current[visit_tags.OVERFLOW].add(current.pop(key))
            if previous is not None:
                previous[visit_tags.OVERFLOW].add(previous.pop(key, Totals()))

    # A value that occurs only in the previous period keeps its row, because its disappearance is a result too.
    keys = {*current, *sorted(previous or (), key=lambda key: key in current)[: max(MAX_TAG_ROWS - len(current), 0)]}
    has_spend = dimension.spend_field is not None
    return tuple(
        BreakdownRow(
            **current[key].get_metric_fields(currencies, has_spend=has_spend),
            key=key,
            label=labels.get(key) or dimension.get_label(key),
            previous=None
            if previous is None
            else Metrics(**previous[key].get_metric_fields(currencies, has_spend=has_spend)),
        )
        for key in sorted(keys, key=lambda key: (dimension is dimensions.DAY or -current[key].visitors, key))
    )


def _get_importance(totals: Totals) -> tuple[bool, int, int]:
    return bool(totals.spend or totals.sales), totals.leads, totals.visitors
