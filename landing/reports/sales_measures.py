"""The per-visitor measures that the dashboard and `stats` show side by side once there are sales."""

from collections.abc import Sequence
from typing import NamedTuple

from landing.reports import formatting
from landing.reports.results import SalesFigures, VariantFigures
from learner.verdict import Interval

PER_VISITORS = 1000


class MeasureRow(NamedTuple):
    key: str
    name: str
    colour: int
    value: str
    interval: str
    positions: tuple[float, ...]  # of the interval's low end, value and high end on the axis, from 0 to 1
    is_highest: bool


class Measure(NamedTuple):
    field: str  # of `VariantSales`
    title: str
    description: str
    zero_position: float  # on the axis; 0 unless an interval extends below zero
    rows: list[MeasureRow]


def build_measures(sales: SalesFigures, variants: Sequence[VariantFigures]) -> list[Measure]:
    return [_build_measure(field, *labels, sales, variants) for field, labels in _get_measure_labels(sales).items()]


def describe_disagreement(sales: SalesFigures, variants: Sequence[VariantFigures]) -> str | None:
    """Return a sentence if the variants that `build_measures` marks as highest differ between the measures."""
    measure, names = sales.measure, {variant.key: variant.name for variant in variants}
    titles = {"leads": "leads", f"last_touch_{measure}": f"last-touch {measure}" if sales.discounted else measure}
    if sales.discounted:
        titles[f"extra_{measure}"] = f"estimated extra {measure}"
    titles_by_name: dict[str, list[str]] = {}
    for field, title in titles.items():
        if (key := _find_highest(field, sales)) in names:
            titles_by_name.setdefault(names[key], []).append(title)
    if len(titles_by_name) < 2:
        return None
    *first, last = (f"{name} has the most {' and '.join(won)}" for name, won in titles_by_name.items())
    return f"The measures disagree: per visitor, {', '.join(first)}, but {last}."


def _get_measure_labels(sales: SalesFigures) -> dict[str, tuple[str, str]]:
    extra = "Less what would have sold anyway" if sales.discounted else "Equals last touch: no earlier sales history"
    labels = {
        "leads": ("Leads", "Submitted the form"),
        "last_touch_sales": ("Last-touch sales", "Everything that its leads buy"),
        "extra_sales": ("Estimated extra sales", extra),
    }
    if sales.measure == "revenue":
        labels["last_touch_revenue"] = ("Last-touch revenue", f"Everything that its leads spend, in {sales.currency}")
        labels["extra_revenue"] = ("Estimated extra revenue", extra)
    if sales.is_like_for_like:
        field = f"extra_{sales.measure}"
        labels[field] = (labels[field][0], f"Like for like. {extra if sales.discounted else 'Nothing is discounted'}")
    if sales.with_visitor_id:
        labels["intention_to_treat"] = ("Intention to treat", "Sales so far to all who saw it, form or no form")
    return labels


def _find_highest(field: str, sales: SalesFigures) -> str:
    """Return the key of the compared variant with the single highest value, or "" if none may be named."""
    rows = [row for row in sales.variants if row.chance_best is not None and getattr(row, field)]
    if len(rows) < 2:
        return ""
    first, second, *_ = sorted(rows, key=lambda row: -getattr(row, field).value)
    if getattr(first, field).value <= max(getattr(second, field).value, 0) or (field != "leads" and not first.sales):
        return ""
    # The verdict discounts a small sample, so it can prefer another variant. It then has the last word.
    verdict_fields = [f"extra_{sales.measure}"] + [f"last_touch_{sales.measure}"] * (not sales.discounted)
    return "" if field in verdict_fields and first.key != sales.verdict.leader else first.key


def _build_measure(
    field: str, title: str, description: str, sales: SalesFigures, variants: Sequence[VariantFigures]
) -> Measure:
    intervals: dict[str, Interval] = {row.key: interval for row in sales.variants if (interval := getattr(row, field))}
    axis_start = min([0, *(interval.low for interval in intervals.values())])
    axis_length = max([0, *(interval.high for interval in intervals.values())]) - axis_start or 1
    highest_key, rows = _find_highest(field, sales), []
    for index, variant in enumerate(variants):
        if interval := intervals.get(variant.key):
            points = (interval.low, interval.value, interval.high)
            low, value, high = (formatting.format_estimate(PER_VISITORS * point) for point in points)
            positions = tuple((point - axis_start) / axis_length for point in points)
            colour, is_highest = formatting.get_colour_index(index), variant.key == highest_key
            rows.append(MeasureRow(variant.key, variant.name, colour, value, f"{low} to {high}", positions, is_highest))
    return Measure(field, title, description, -axis_start / axis_length, rows)
