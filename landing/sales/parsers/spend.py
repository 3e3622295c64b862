"""Parses ad spend: a plain file, or an export from Google Ads, Meta or LinkedIn."""

import re
from calendar import monthrange
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from decimal import ROUND_DOWN, Decimal
from typing import NamedTuple

from . import limits
from .amounts import ZERO, AmountParser
from .cells import Cell, get_text, get_values, is_total_label, normalize_width, normalize_words
from .currencies import resolve_currency
from .dates import DateParser
from .exceptions import CellError, ParseError
from .options import ParseOptions
from .results import SkippedRow, SpendFile, SpendKey
from .schemas import SCHEMAS
from .tables import Table, open_table
from .xlsx_reader import check_currency_formats

Period = tuple[date, date]  # both days included

_EMPTY_VALUES = ("", "--")  # Google Ads writes "--".
_MONTH = re.compile(r"(\d{4}-\d\d)|([^\W\d]+\.? \d{4})")


class SpendRow(NamedTuple):
    line: int
    date: str
    end_date: str
    utm_campaign: str
    platform: str
    spend: Cell
    currency: str


def parse_spend(data: bytes, options: ParseOptions) -> SpendFile:
    """Return the spend by day. Rows with the same key, such as a campaign's ad sets, are summed."""
    table = open_table(data, SCHEMAS["spend"], options)
    columns = table.columns
    report_period = _find_report_period(table, options)
    if columns.errors or columns.missing_fields != ["date"] or not report_period:
        columns.validate()
    skipped: list[SkippedRow] = []
    rows = list(_extract_rows(table, skipped))
    date_texts = [text for row in rows for text in (row.date, row.end_date)]
    dates = DateParser(date_texts, options, preferred_order=columns.layout.date_order)
    amounts = AmountParser((row.spend for row in rows), options.decimal_mark)
    default_currency, declared_currency = options.currency.upper(), table.get_declared_currency("spend")
    if table.sheet and not declared_currency and not {"currency"} & {*columns.indexes, *columns.disabled_fields}:
        check_currency_formats(data, default_currency)
    date_key, is_minor_unit = columns.get_heading("date").key, columns.get_heading("spend").is_minor_unit

    daily_spend: dict[SpendKey, Decimal] = defaultdict(Decimal)
    spellings: dict[str, str] = {}
    day_count = period_row_count = 0
    for row in rows:
        value = get_text(row.spend)
        try:
            amount, symbol = amounts.parse_cell(row.spend, row.currency or declared_currency or default_currency)
            if amount and amount < 0:
                raise CellError("is negative. Subtract a credit from the spend of the day that it refers to.")
            value = " and ".join(filter(None, (symbol, declared_currency, row.currency)))
            currency = resolve_currency((symbol, declared_currency, row.currency), default_currency)
            value = " to ".join(dict.fromkeys(filter(None, (row.date, row.end_date))))
            start, end = _parse_period(row, dates, date_key, report_period)
        except CellError as error:
            raise error.with_location(row.line, value) from None
        period_row_count += start != end
        if (day_count := day_count + (end - start).days + 1) > limits.MAX_SPEND_DAYS:
            raise ParseError(f"The rows cover over {limits.MAX_SPEND_DAYS:,} days in all. Split the file.")
        name = spellings.setdefault(row.utm_campaign.lower(), row.utm_campaign)
        for day, share in split_by_day((amount or ZERO) / (100 if is_minor_unit else 1), start, end):
            daily_spend[SpendKey(day, row.platform, name, currency)] += share
    return SpendFile(daily_spend, period_row_count, skipped)


def split_by_day(amount: Decimal, start: date, end: date) -> Iterator[tuple[date, Decimal]]:
    """Yield equal daily shares of `amount` in whole cents. The last day takes the remainder."""
    day_count = (end - start).days + 1
    share = (amount / day_count).quantize(ZERO, ROUND_DOWN)
    for offset in range(day_count - 1):
        yield start + timedelta(offset), share
    yield end, amount - share * (day_count - 1)


def _extract_rows(table: Table, skipped: list[SkippedRow]) -> Iterator[SpendRow]:
    columns = table.columns
    get_date, get_end_date, get_name, get_platform, get_currency = map(
        columns.make_getter, ("date", "end_date", "utm_campaign", "platform", "currency")
    )
    get_spend = columns.make_amount_getter("spend")
    # Other platforms' exports share markers with these, but name their spend column differently.
    vendor = columns.layout.name if columns.find_indexes(columns.layout.headers.get("spend", [])) else None
    # Beside a daily breakdown, an end date is that of the report or of the ad campaign.
    is_daily = columns.get_heading("date").key in ("day", "tag")
    for line, cells in table.rows:
        if not (values := get_values(cells)):
            continue
        day, name, spend = get_date(cells), normalize_width(get_name(cells)), get_spend(cells)
        is_unnamed = name in _EMPTY_VALUES
        if (
            any(value.startswith("Total:") for value in values[:2])
            or (is_total_label(values[0]) and not any(map(str.isdigit, day)))
            or (is_unnamed and "utm_campaign" in columns.indexes and (vendor or (spend and not day)))
        ):
            skipped.append(SkippedRow(line, "A total."))
        elif normalize_words(get_text(spend)) == normalize_words(columns.mapping["spend"]):
            skipped.append(SkippedRow(line, "A repeated header."))
        elif not spend and (len(values) == 1 or not day):
            skipped.append(SkippedRow(line, "No date and no spend: a note."))
        elif max(len(name), len(platform := vendor or get_platform(cells))) > limits.MAX_VALUE_LENGTH:
            raise ParseError(f"A name has over {limits.MAX_VALUE_LENGTH} characters.", line=line)
        else:
            end_date = "" if is_daily else get_end_date(cells)
            spend, name = "" if spend in _EMPTY_VALUES else spend, "" if is_unnamed else name
            yield SpendRow(line, day, end_date, name, platform, spend, get_currency(cells))


def _find_report_period(table: Table, options: ParseOptions) -> Period | None:
    """Return the date range above the header, such as Google Ads' "March 1, 2026 - March 31, 2026"."""
    for values in table.preamble:
        if len(texts := re.split(r" [-–] ", " ".join(values))) == 2:
            with suppress(CellError):
                dates = DateParser(texts, options)
                return dates.parse_cell(texts[0]).date(), dates.parse_cell(texts[1]).date()
    return None


def _parse_period(row: SpendRow, dates: DateParser, date_key: str, report_period: Period | None) -> Period:
    month = _MONTH.fullmatch(row.date)
    if not date_key and report_period:
        start, end = report_period
    else:
        start = end = dates.parse_cell(f"1 {row.date}" if month and month[2] else row.date + "-01" * bool(month)).date()
        if row.end_date:
            end = dates.parse_cell(row.end_date).date()
        elif month or date_key in ("week", "month"):
            last_of_month = start.replace(day=monthrange(start.year, start.month)[1])
            end = start + timedelta(6) if date_key == "week" else last_of_month
            if report_period:  # The first and the last week or month can be partial.
                start, end = max(start, report_period[0]), min(end, report_period[1])
    if end < start:
        raise CellError("ends before it starts.")
    return start, end
