"""The date range of a report screen, which is kept in its URL."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from django.http import QueryDict

from landing.reports.date_ranges import PRESETS, DateRange, resolve_date_range


@dataclass(frozen=True)
class RangeSelection:
    date_range: DateRange
    preset: str  # "" for a custom range
    error: str = ""

    @property
    def presets(self) -> list[tuple[str, str]]:
        return [(name, title) for name, (title, _) in PRESETS.items()]


def parse_range_selection(query: QueryDict, zone: ZoneInfo, default_preset: str) -> RangeSelection:
    """Fall back to `default_preset`, with an error message, if the parameters are invalid."""
    start, end, preset = query.get("from", ""), query.get("to", ""), query.get("range") or default_preset
    try:
        return RangeSelection(resolve_date_range(zone, start, end, preset), "" if start or end else preset)
    except ValueError as error:
        return RangeSelection(resolve_date_range(zone, preset=default_preset), default_preset, str(error))
