"""Date ranges, their presets and their previous periods. Dates are local to the campaign, and both ends count."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from landing.reports.formatting import format_date

MIN_DATE, MAX_DATE = date(2000, 1, 1), date(2999, 12, 31)


@dataclass(frozen=True)
class DateRange:
    start: date | None = None
    end: date | None = None

    @property
    def bounds(self) -> tuple[date, date]:
        return self.start or date.min, self.end or date.max

    @property
    def previous(self) -> DateRange | None:
        """The preceding range of equal length, or the preceding month for a calendar month."""
        if self.start is None or self.end is None:
            return None
        end = self.start - timedelta(1)
        if self.start == self.end.replace(day=1) and (self.end + timedelta(1)).day == 1:
            return DateRange(end.replace(day=1), end)
        return DateRange(end - (self.end - self.start), end)

    def __str__(self) -> str:
        if self.end is None:
            return "All time"
        if self.start is None:
            return f"Up to {format_date(self.end)}"
        return " – ".join(dict.fromkeys(map(format_date, (self.start, self.end))))


ALL_TIME = DateRange()


def _get_days(end: date, day_count: int) -> DateRange:
    return DateRange(end - timedelta(day_count - 1), end)


def _get_month_until(end: date) -> DateRange:
    return DateRange(end.replace(day=1), end)


PRESETS: dict[str, tuple[str, Callable[[date], DateRange]]] = {
    "all": ("All time", lambda today: ALL_TIME),
    "today": ("Today", lambda today: _get_days(today, 1)),
    "yesterday": ("Yesterday", lambda today: _get_days(today - timedelta(1), 1)),
    "7d": ("Last 7 days", lambda today: _get_days(today, 7)),
    "30d": ("Last 30 days", lambda today: _get_days(today, 30)),
    "last-week": ("Last week", lambda today: _get_days(today - timedelta(today.isoweekday()), 7)),
    "this-month": ("This month", _get_month_until),
    "last-month": ("Last month", lambda today: _get_month_until(today - timedelta(today.day))),
}


def resolve_date_range(zone: ZoneInfo, start: str = "", end: str = "", preset: str = "all") -> DateRange:
    """Return the range from `start` to `end` if either is given, and else `preset`. Raises ValueError."""
    today = datetime.now(zone).date()
    if not start and not end:
        if preset not in PRESETS:
            raise ValueError(f"There is no date range {preset!r}. The ranges are: {', '.join(PRESETS)}.")
        return PRESETS[preset][1](today)
    start_date = _parse_date(start) if start else None
    end_date = _parse_date(end) if end else max(today, start_date or today)
    if start_date and start_date > end_date:
        raise ValueError(f"The start date {start_date} is after the end date {end_date}.")
    return DateRange(start_date, end_date)


def _parse_date(text: str) -> date:
    try:
        parsed = date.strptime(text.strip().replace("/", "-"), "%Y-%m-%d")
    except ValueError:
        raise ValueError(f"{text[:40]!r} is not a date. Write it as year-month-day, such as 2027-01-31.") from None
    if not MIN_DATE <= parsed <= MAX_DATE:
        raise ValueError(f"The date {parsed} is not between {MIN_DATE} and {MAX_DATE}.")
    return parsed
