"""Number formats, labels and notices that the dashboard and `stats` share."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal

from django.template.defaultfilters import pluralize

from landing.core.formatting import format_count
lazy from landing.reports.results import CampaignReport, ElementFigures, SalesFigures
lazy from learner.verdict import Interval

UNKNOWN = "–"
COLOUR_COUNT = 8  # in dashboard.css
STALE_FEED_SECONDS = 14 * 86_400  # With no newer sale for this long, the dashboard asks for an import.
SOURCES = {"linkedin": "LinkedIn", "meta": "Facebook, Instagram", "social": "Other social", "referral": "Other sites"}
REASONS = {
    "crawler": "Crawlers, link previews and uptime checks",
    "head": "Checks that asked for no page (HEAD)",
    "prefetch": "Pages that a browser fetched in advance",
    "burst": "Floods of new visitors from one network address",
    "overflow": "Visits lost while Redis was away",
}


def format_rate(value: float) -> str:
    """Keep two significant digits, even at a rate of 0.3%."""
    return f"{value:.2%}" if 0 < value < 0.01 else f"{value:.1%}"


def format_share(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    if 0 < value < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= value < 1 else f"{value:.0%}"


def format_probability(value: float | None) -> str:
    """An estimated probability is never shown as 0% or 100%."""
    return format_share(None if value is None else min(max(value, 0.001), 0.999))


def format_reward(value: float) -> str:
    """A reward, to three significant digits."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def format_estimate(value: float) -> str:
    """Format a value that may be negative, with at most one decimal."""
    digits = 0 if abs(value) >= 100 else 1
    return f"{round(value, digits) or 0:,.{digits}f}".replace("-", "−")


def format_approximate(value: float) -> str:
    """A forecast, to two significant digits."""
    return f"{float(f'{value:.2g}'):,.{0 if value >= 9.95 or not value else 1}f}"


def format_amounts(amounts: Mapping[str, str]) -> str:
    """Format decimal strings by currency, such as "14 EUR and 3,000.30 USD"."""
    parts = (f"{Decimal(amount):,}".removesuffix(".00") + f" {code}" for code, amount in amounts.items())
    return " and ".join(parts) or UNKNOWN


def format_date(day: date, *, with_weekday: bool = False) -> str:
    return f"{day:%a} " * with_weekday + f"{day:%-d %b %Y}"


def format_comparable_rate(rate: float, unit: str) -> str:
    """Format a value per visitor in the scale of `get_comparable_rate_label`."""
    if unit in ("sales", "revenue"):
        return format_reward(1000 * rate)
    return format_reward(rate) if unit == "value" else f"{rate:.2%}"


def get_comparable_rate_label(unit: str) -> str:
    labels = {
        "sales": "Extra sales per 1,000 visitors",
        "revenue": "Extra revenue per 1,000 visitors",
        "value": "Value per visitor",
        "downloads": "Download rate",
        "leads and downloads": "Conversion rate, with downloads weighed in",
    }
    return labels.get(unit, "Conversion rate")


def format_segment(segment: Mapping[str, str]) -> str:
    visitors = f"{segment['device']} visitors" if "device" in segment else "visitors"
    return f"{visitors} from {format_source(segment['source'])}" if "source" in segment else visitors


def format_duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    size, unit = next(pair for pair in ((86_400, "day"), (3600, "hour"), (0, "minute")) if seconds >= 2 * pair[0])
    return format_count(round(seconds / (size or 60)), unit)


def format_signed(value: float) -> str:
    return f"{round(value):+,}".replace("-", "−") if round(value) else "0"


def format_signed_interval(interval: Interval) -> str:
    return f"{format_signed(interval.low)} to {format_signed(interval.high)}"


def format_source(name: str) -> str:
    return SOURCES.get(name, name.capitalize())


def format_reason(name: str) -> str:
    return REASONS.get(name, name.capitalize())


def format_lift(lift: float) -> str:
    return f"{format_signed(100 * lift)}%"


def describe_element(element: ElementFigures) -> str:
    if element.matters is None:
        return "It is too early to say whether it matters."
    if not element.matters:
        return "It hardly matters: its options are within 10% of each other."
    return f"It matters, and {element.options[0].key.upper()} is likeliest to be best."


def describe_returning_visitors(count: int) -> str:
    visits = format_count(count, "visit")
    return f"The variants include {visits} by people who came back and saw another page. The total counts them once."


def describe_expected_sales(sales: SalesFigures) -> str:
    if sales.median_delay is None:
        return "too early to say"
    text = f"about {format_approximate(sales.expected_sales)} sales"
    if interval := sales.expected_sales_interval:
        text += f" ({format_approximate(interval.low)} to {format_approximate(interval.high)})"
    if sales.expected_revenue:
        text += f", worth about {format_approximate(sales.expected_revenue)} {sales.currency}"
    return text


def build_notices(report: CampaignReport) -> dict[str, str]:
    """Return the warnings that apply to the report, by kind."""
    held, lost = report.held_leads, report.leads_without_visit
    notices = {
        "imbalance": report.imbalance,
        "unknown": not report.weights.known and report.weights.explanation,
        "stale": report.weights.stale
        and "The weights are stale: the learner has stopped updating them. Pages are still served and leads are kept.",
        "held": held
        and f"{held:,} lead{pluralize(held, ' is,s are')} held for review. "
        f"{pluralize(held, 'It and its visit,They and their visits')} are in no figure until released.",
        "lost": lost
        and f"{lost:,} lead{pluralize(lost, ' is,s are')} kept but left out of these figures, "
        f"because {pluralize(lost, 'its visit is,their visits are')} not on record: lost in an outage, or erased.",
        "feed": report.sales and _describe_stale_feed(report.sales, report.at),
        "cookies": report.visitors_are_page_views
        and "This campaign sets no cookies, so every page view counts as a visitor, and conversion rates read lower.",
    }
    return {kind: text for kind, text in notices.items() if isinstance(text, str)}


def _describe_stale_feed(sales: SalesFigures, now: float) -> str | None:
    if sales.simulated or now - (sales.complete_until or now) < STALE_FEED_SECONDS or not sales.expected_sales:
        return None
    source = f" from {sales.waiting_for}" if sales.waiting_for else ""
    return f"Sales{source} are known only up to {sales.complete_on}. The time since does not count against any lead."


def get_colour_index(position: int) -> int:
    """A variant's colour follows from its position in the campaign, so it is the same on every screen."""
    return position % COLOUR_COUNT
