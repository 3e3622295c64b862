"""Chart geometry, on a canvas of 100 by 100 that the page scales to fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from landing.core.formatting import format_count
from landing.reports import formatting
from landing.reports.timeline import ConversionCounts, TimelinePeriod
from learner.stats.intervals import get_wilson_interval

MIN_COLUMNS = 6  # so that a campaign's first period does not fill the chart
TICK_COUNT = 5
MIN_PLOTTED_VISITORS = 30  # Below this, a rate is too noisy to plot.
BAR_WIDTH = 0.84  # of a column's width
# Hundreds of these are rendered, which is much slower in a template.
_TOOLTIP_ROW_HTML = '<p class="db-c{}"><span class="db-dot"></span>{} <b>{}</b> <small>{}</small></p>'


class Series(NamedTuple):
    id: int
    name: str
    colour: int
    is_live: bool


class Shape(NamedTuple):
    colour: int
    area: str  # SVG paths
    line: str = ""
    dot: str = ""


class TooltipRow(NamedTuple):
    colour: int
    name: str
    value: str
    detail: str


class Column(NamedTuple):
    title: str
    tick: str
    is_in_right_half: bool  # Its tooltip opens to the left.
    tooltip_rows: SafeString


@dataclass(frozen=True)
class Chart:
    levels: list[str]  # the labels of the grid lines, from the top
    shapes: list[Shape]
    columns: list[Column]
    width: float  # of a column


def build_rate_chart(periods: Sequence[TimelinePeriod], series: Sequence[Series]) -> Chart:
    """Plot each variant's cumulative conversion rate with its interval. The rate of a single period is too noisy."""
    width = _get_column_width(periods)
    tooltip_rows: list[list[TooltipRow]] = [[] for _ in periods]
    curves = []
    for item in series:
        results = [period.counts.get(item.id, ConversionCounts()) for period in periods]
        totals = list(accumulate(results, lambda total, result: total.add(*result)))
        last_index = max(index for index, result in enumerate(results) if any(result) or item.is_live)
        points = []
        for index, (result, total) in enumerate(zip(results, totals, strict=True)):
            ctr = get_wilson_interval(min(total.leads, total.visitors), total.visitors)
            if total.visitors:
                detail = f"+{format_count(result.leads, 'lead')}, +{format_count(result.visitors, 'visitor')}"
                tooltip_rows[index].append(
                    TooltipRow(item.colour, item.name, formatting.format_rate(ctr.value), detail)
                )
            if index == last_index or (index < last_index and total.visitors >= MIN_PLOTTED_VISITORS):
                points.append(((index + 0.5) * width, ctr))
        curves.append((item.colour, points))

    levels = compute_axis_levels(1.15 * max(ctr.value for _, points in curves for _, ctr in points))
    shapes = []
    for colour, points in curves:
        line, low, high = (
            [f"{x:.2f},{100 * (1 - getattr(ctr, edge) / levels[-1]):.2f}" for x, ctr in points]
            for edge in ("value", "low", "high")
        )
        shapes.append(Shape(colour, f"M{' '.join(high + low[::-1])}Z", f"M{' '.join(line)}", f"M{line[-1]}h0"))
    return Chart(_format_levels(levels), shapes, _build_columns(periods, tooltip_rows), width)


def build_share_chart(periods: Sequence[TimelinePeriod], series: Sequence[Series]) -> Chart:
    """Plot each period's share of the visitors as stacked columns."""
    width = _get_column_width(periods)
    tooltip_rows: list[list[TooltipRow]] = [[] for _ in periods]
    bars: dict[int, list[str]] = {item.id: [] for item in series}
    for index, period in enumerate(periods):
        total, bottom = sum(result.visitors for result in period.counts.values()), 100.0
        for item in series:
            if visitors := period.counts.get(item.id, ConversionCounts()).visitors:
                height, left = 100 * visitors / total, (index + (1 - BAR_WIDTH) / 2) * width
                bars[item.id].append(f"M{left:.2f},{bottom:.2f}v{-height:.2f}h{BAR_WIDTH * width:.2f}v{height:.2f}Z")
                tooltip_rows[index].append(
                    TooltipRow(
                        item.colour,
                        item.name,
                        formatting.format_share(visitors / total),
                        format_count(visitors, "visitor"),
                    )
                )
                bottom -= height
    shapes = [Shape(item.colour, "".join(bars[item.id])) for item in series]
    return Chart(_format_levels(compute_axis_levels(1)), shapes, _build_columns(periods, tooltip_rows), width)


def compute_axis_levels(maximum: float) -> list[float]:
    """Return round rates from 0 to at least `maximum`, and at most 100%."""
    maximum = min(maximum, 1) or 0.1
    power = 10 ** math.floor(math.log10(maximum / 4))
    step = next(size * power for size in (1, 2, 2.5, 5, 10) if 4 * size * power >= maximum)
    return [step * level for level in range(math.ceil(maximum / step - 1e-9) + 1)]


def _format_levels(levels: list[float]) -> list[str]:
    return [f"{100 * level:g}%" for level in reversed(levels)]


def _get_column_width(periods: Sequence[TimelinePeriod]) -> float:
    return 100 / max(len(periods), MIN_COLUMNS)


def _build_columns(periods: Sequence[TimelinePeriod], tooltip_rows: list[list[TooltipRow]]) -> list[Column]:
    tick_interval = math.ceil(len(periods) / TICK_COUNT)
    return [
        Column(
            period.title,
            period.tick if index % tick_interval == tick_interval // 2 else "",
            index * _get_column_width(periods) >= 50,
            format_html_join("", _TOOLTIP_ROW_HTML, tooltip_rows[index]),
        )
        for index, period in enumerate(periods)
    ]
