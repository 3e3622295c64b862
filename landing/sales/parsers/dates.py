"""Parses dates and times. An ambiguous order of day and month is inferred from the whole column.

A column has many times but few days and zones, so a cell is split, and each day and zone is parsed once.
"""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache, cached_property, lru_cache
from zoneinfo import ZoneInfo

from .calendar_dates import ANY_ORDER, parse_calendar_dates
from .cells import normalize_width
from .exceptions import CellError
from .limits import MAX_VALUE_LENGTH
from .options import DATE_ORDERS, ParseOptions

_ISO = re.compile(r"20\d\d-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(?:Z|[+-]\d\d:\d\d)?)?", re.ASCII)
_TIME = re.compile(
    r"T?(?<!\d)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:([AaPp])\.? ?[Mm]\b\.?)?"
    r" ?((?:UTC|GMT)? ?[+-]\d\d?(?::?\d\d)?\b(?: ?(?:UTC|\([A-Za-z ]+\)))?|(?!UHR)[A-Z]{3,4}\b|Z\b)?",
    re.ASCII,
)
_OFFSET = re.compile(r"([+-])(\d\d??)(?::?([0-5]\d))?\b")
_SERIAL = re.compile(r"[2-7]\d{4}(?:[.,]\d+)?", re.ASCII)  # Days since 1899, as spreadsheets count: 1954 to 2119.
_UNIX = re.compile(r"([12]\d{9})(?:\d{3}|\.\d+)?", re.ASCII)
# Hours east of UTC. Names with several meanings (CST, IST, BST) are left to the time zone option.
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}
_ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_NOT_A_DATE = "is not a date. Write it like 2026-11-03 or 2026-11-03 14:22."


class DateParser:
    def __init__(self, cells: Iterable[str], options: ParseOptions, *, is_utc: bool = False, preferred_order: str = ""):
        self._preferred_order = preferred_order
        self._cells = cells
        self._date_order = options.date_order
        self._zone: tzinfo = UTC if is_utc else ZoneInfo(options.time_zone)
        self._get_date = cache(self._resolve_date)

    def parse_cell(self, cell: str) -> datetime:
        try:
            if _ISO.fullmatch(cell):
                timestamp = datetime.fromisoformat(cell)
                return timestamp if timestamp.tzinfo else datetime.combine(timestamp, timestamp.time(), self._zone)
            return self._parse_non_iso(normalize_width(cell))
        except ValueError:
            raise CellError(_NOT_A_DATE) from None

    def _parse_non_iso(self, cell: str) -> datetime:
        day, time_match = _split_time(cell)
        if time_match is None:
            if _SERIAL.fullmatch(cell):
                seconds = round(float(cell.replace(",", ".")) * 86400)
                return datetime(1899, 12, 30, tzinfo=self._zone) + timedelta(seconds=seconds)
            if unix := _UNIX.fullmatch(cell):
                return datetime.fromtimestamp(int(unix[1]), UTC)
            return datetime.combine(self._get_date(day), time(), self._zone)
        hours, minutes, second, fraction, meridiem, zone = time_match.groups()
        hour = int(hours)
        if meridiem and not (hour > 12 and meridiem in "Pp"):
            if hour > 12:
                raise CellError(_NOT_A_DATE)
            hour = hour % 12 + (12 if meridiem in "Pp" else 0)
        microsecond = int(fraction[:6].ljust(6, "0")) if fraction else 0
        parsed = self._get_date(day)
        fixed_zone = _parse_fixed_zone(zone) if zone else None
        timestamp = datetime(
            parsed.year,
            parsed.month,
            parsed.day,
            hour,
            int(minutes),
            int(second or 0),
            microsecond,
            fixed_zone or self._zone,
        )
        if zone and not fixed_zone and timestamp.tzname() != zone:
            raise CellError(f"is in the zone {zone}, which is unknown or has several meanings.", "time_zone")
        return timestamp

    def _resolve_date(self, text: str) -> date:
        days = parse_calendar_dates(text)
        if not days:
            raise CellError(_NOT_A_DATE)
        if ANY_ORDER in days:
            return days[ANY_ORDER]
        if self._date_order:
            if self._date_order not in days:
                raise CellError(f"is not a date with the {_ORDER_NAMES[self._date_order]}.", "date_order")
            return days[self._date_order]
        candidates = {days[order] for order in self._orders if order in days}
        if len(candidates) == 1:
            return candidates.pop()
        choices = " or ".join(f"{day} ({order})" for order, day in days.items() if order in (self._orders or days))
        if candidates:
            raise CellError(f"could be {choices}.", "date_order")
        raise CellError(f"would be {choices}, but no one order fits all dates in the column.", "date_order")

    @cached_property
    def _orders(self) -> set[str]:
        """The date orders that fit the whole column."""
        text = {_split_time(normalize_width(cell))[0] for cell in set(self._cells)}
        ambiguous = {day: days for day in text if (days := parse_calendar_dates(day)) and ANY_ORDER not in days}
        orders = {order for order in DATE_ORDERS if all(order in days for days in ambiguous.values())}
        if self._preferred_order in orders:
            return {self._preferred_order}
        if "dmy" in orders and all(day.count(".") >= 2 for day in ambiguous):
            return {"dmy"}  # Where dates are written with points, the day comes first.
        if {"dmy", "ymd"} <= orders:
            # Days of the month that are misread as years span decades.
            years = {order: [days[order].year for days in ambiguous.values()] for order in ("dmy", "ymd")}
            spans = {order: max(parsed) - min(parsed) for order, parsed in years.items()}
            orders -= {order for order, span in spans.items() if span > min(spans.values()) + 10}
        return orders


def has_time(timestamp: datetime) -> bool:
    """Midnight counts as no time of day, since that is how spreadsheets and databases print a bare date."""
    return bool(timestamp.hour or timestamp.minute or timestamp.second)


def _split_time(cell: str) -> tuple[str, re.Match[str] | None]:
    """Return the cell without its time of day, and the match of that time."""
    if len(cell) > MAX_VALUE_LENGTH:
        return "", None
    colon = cell.find(":")
    time_match = _TIME.search(cell, max(colon - 3, 0)) if colon > 0 else None
    return (f"{cell[: time_match.start()]} {cell[time_match.end() :]}", time_match) if time_match else (cell, None)


@lru_cache(maxsize=256)
def _parse_fixed_zone(text: str) -> timezone | None:
    if offset := _OFFSET.search(text):
        utc_offset = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(utc_offset if offset[1] == "+" else -utc_offset)
    if "+" in text or "-" in text:
        raise CellError(_NOT_A_DATE)
    return timezone(timedelta(hours=_ZONES[text])) if text in _ZONES else None
