from collections.abc import Callable

from django import template

from landing.campaigns.models import Campaign
from landing.core.formatting import format_count
from landing.reports import formatting
lazy from landing.reports import forecasts

register = template.Library()

_FILTERS: dict[str, Callable[..., str]] = {
    "rate": formatting.format_rate,
    "comparable_rate": formatting.format_comparable_rate,
    "share": formatting.format_share,
    "probability": formatting.format_probability,
    "reward": formatting.format_reward,
    "lift": formatting.format_lift,
    "element_finding": formatting.describe_element,
    "signed": formatting.format_signed,
    "signed_interval": formatting.format_signed_interval,
    "approximate": formatting.format_approximate,
    "amounts": formatting.format_amounts,
    "duration": formatting.format_duration,
    "reason": formatting.format_reason,
    "source": formatting.format_source,
    "returning_visitors": formatting.describe_returning_visitors,
    "count_of": format_count,
    "count": lambda number: f"{number:,}",
}
for _name, _function in _FILTERS.items():
    register.filter(_name, _function)


@register.filter
def percent_of(value: float | None, total: float) -> str:
    """Format a length or position for a style attribute."""
    return f"{min(value / total, 1) if value and total else 0:.2%}"


@register.filter
def offset_of(value: float, extent: float) -> str:
    """Format a position on an axis from -`extent` to `extent`."""
    return percent_of(value + extent, 2 * extent)


@register.simple_tag
def describe_test_duration(campaign: Campaign) -> str:
    if (forecast := forecasts.forecast_duration(campaign)) is None:
        return ""
    traffic = "your recent traffic of " * forecast.is_measured + format_count(forecast.daily_visitors, "visitor")
    return (
        f"With {forecast.page_count} pages to compare, expect a recommendation on leads in about "
        f"{format_count(forecast.weeks, 'week')}, at {traffic} a day and a conversion rate of "
        f"{formatting.format_rate(forecast.conversion_rate)}.{' Fewer need less time.' * (forecast.page_count > 2)}"
    )
