"""The dimensions by which a report can be broken down. A new one is one more entry in DIMENSIONS."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from landing.reports import formatting
from landing.rewards import segments, visit_tags
from landing.rewards.models import DailyAggregate

NOT_ASSIGNED = "(not assigned)"  # the key of spend, or of a sale, that has no value in the dimension


@dataclass(frozen=True)
class Dimension:
    title: str
    stored_as: str  # DailyAggregate.dimension, which is also the Visit field unless it is TOTAL
    get_key: Callable[[Any], str] = str  # from the stored key to the report's key
    get_label: Callable[[str], str] = str
    spend_field: Literal["date", "source", "utm_campaign"] | None = None  # None if spend cannot be split by it


def _get_segment_part(name: str) -> Callable[[str], str]:
    return lambda segment: segments.parse_segment(segment)[name] or segment


def _get_tag_label(key: str) -> str:
    labels = {
        visit_tags.UNTAGGED: "(no tag)",
        visit_tags.NOT_RECORDED: "(from before tags were recorded)",
        visit_tags.OVERFLOW: "(other values)",
    }
    return labels.get(key, key)


def _get_day_label(key: str) -> str:
    return "(no date)" if key == NOT_ASSIGNED else formatting.format_date(date.fromisoformat(key), with_weekday=True)


TOTAL = Dimension("Total", DailyAggregate.TOTAL)
ACTION = Dimension("Variant", "action")
DAY = Dimension("Day", DailyAggregate.TOTAL, get_label=_get_day_label, spend_field="date")
DIMENSIONS = {
    "source": Dimension("Source", "segment", _get_segment_part("source"), formatting.format_source, "source"),
    "device": Dimension("Device", "segment", _get_segment_part("device"), str.capitalize),
    "utm_source": Dimension("UTM source", "utm_source", get_label=_get_tag_label),
    "utm_medium": Dimension("UTM medium", "utm_medium", get_label=_get_tag_label),
    "utm_campaign": Dimension("UTM campaign", "utm_campaign", get_label=_get_tag_label, spend_field="utm_campaign"),
    "day": DAY,
    "variant": ACTION,
}
