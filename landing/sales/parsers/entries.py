"""Converts the text of each deal row to typed values."""

import re
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cache

from . import statuses
from .amounts import ZERO, AmountParser, round_amount
from .cells import Cell, get_text, parse_id
from .columns import Columns
from .currencies import get_precision, resolve_currency
from .dates import DateParser
from .exceptions import CellError, ParseError, quote_values
from .options import ParseOptions
from .results import Status
from .rows import DealRow
from .tables import Table

_NONZERO_DECIMALS = re.compile(r"[.,](?:\d?[1-9]|[1-9]0)\D*$")
_AMOUNT_HEADER = re.compile(r"amount|total|sum|value|betrag|montant|importe")


@dataclass(slots=True)
class Entry:
    """One parsed row. A deal can have several."""

    row: DealRow
    id: str
    status: Status | None  # None if the file has a status column and this cell is empty
    currency: str
    amount: Decimal | None = None  # before refunds; negative if the row is itself a refund
    refunded: Decimal = ZERO
    at: datetime | None = None
    has_currency: bool = False  # False if `currency` is the default

    @property
    def is_refund(self) -> bool:
        return self.amount is not None and self.amount < 0


def parse_entries(rows: list[DealRow], table: Table, options: ParseOptions) -> list[Entry]:
    columns = table.columns
    status_by_text = _parse_statuses(rows, columns, options)
    refund_statuses = set(filter(statuses.is_refund_row, status_by_text))
    has_refund_flags = _has_refund_flags(rows, columns)
    amounts = AmountParser((cell for row in rows for cell in (row.amount, row.refunded)), options.decimal_mark)
    dates = DateParser((row.date for row in rows), options, is_utc=columns.get_heading("date").is_utc)
    get_currency = cache(resolve_currency)
    default_currency, declared_currency = options.currency.upper(), table.get_declared_currency("amount")
    is_minor_unit = _detect_minor_units(rows, columns, options)
    is_refund_minor_unit = is_minor_unit or columns.get_heading("refunded").is_minor_unit

    def convert_minor_units(amount: Decimal, currency: str) -> Decimal:
        exponent = 0 if currency in columns.schema.zero_decimal_currencies else max(get_precision(currency), 2)
        return round_amount(amount.scaleb(-exponent))

    def parse_amounts(entry: Entry) -> None:
        row = entry.row
        currency_hint = row.currency or declared_currency or default_currency
        cell: Cell = row.amount
        try:
            amount, symbol = amounts.parse_cell(cell, currency_hint)
            cell = "" if has_refund_flags else row.refunded
            refunded, refund_symbol = amounts.parse_cell(cell, symbol or currency_hint)
            refunded = abs(refunded) if refunded else ZERO
            if (
                (cell := row.captured)
                and (captured := amounts.parse_cell(cell, currency_hint)[0]) is not None
                and amount
            ):
                # Stripe's older API versions report the released part of an authorization as refunded.
                if refunded == amount - captured or refunded > captured:
                    refunded = max(refunded - (amount - captured), ZERO)
                if not captured and entry.status is Status.WON:
                    entry.status = Status.OPEN
                amount = captured
            texts = (symbol, refund_symbol, declared_currency, row.currency)
            try:
                entry.currency, entry.has_currency = get_currency(texts, default_currency), any(texts)
            except CellError:
                cell = " and ".join(dict.fromkeys(filter(None, texts)))
                raise
        except CellError as error:
            raise error.with_location(row.line, get_text(cell)) from None
        if amount and is_minor_unit:
            amount = convert_minor_units(amount, entry.currency)
        entry.amount = -abs(amount) if amount and row.status in refund_statuses else amount
        entry.refunded = (
            convert_minor_units(refunded, entry.currency) if refunded and is_refund_minor_unit else refunded
        )

    entries = []
    for row in rows:
        entry = Entry(row, row.id and parse_id(row.id, row.line), status_by_text[row.status], default_currency)
        entries.append(entry)
        # A "TBD" amount or date is no error in a deal that earns nothing.
        is_strict = entry.status in (Status.WON, Status.REFUNDED, None)
        try:
            parse_amounts(entry)
        except ParseError:
            if is_strict:
                raise
        try:
            entry.at = dates.parse_cell(row.date) if row.date else None
        except CellError as error:
            if is_strict:
                raise error.with_location(row.line, row.date) from None
        if has_refund_flags and entry.status is Status.WON and statuses.is_set(get_text(row.refunded)):
            entry.status = Status.REFUNDED
        if row.override and entry.status in (Status.WON, None) and not entry.is_refund:
            _apply_override(entry, *row.override)
    return entries


def _apply_override(entry: Entry, status: Status, is_flag: bool) -> None:
    if status is Status.WON:  # The flag says "partial".
        if not entry.refunded:
            raise make_partial_refund_error(entry.row.line, "Partial")
    elif not (status is Status.REFUNDED and is_flag and entry.refunded):
        entry.status, entry.refunded = status, ZERO


def make_partial_refund_error(line: int, value: str) -> ParseError:
    message = "does not say how much was refunded. Map the field refunded to the column that does."
    return ParseError(message, line=line, value=value, option="columns")


def _parse_statuses(rows: list[DealRow], columns: Columns, options: ParseOptions) -> dict[str, Status | None]:
    if "status" not in columns.indexes:
        return {"": Status.WON}
    vendor_statuses = columns.layout.statuses
    texts = dict.fromkeys(row.status for row in rows)
    status_by_text = {text: statuses.parse_status(text, options.won, vendor_statuses) for text in texts}
    unknown = [text for text, status in status_by_text.items() if text and status is None]
    # A value of `options.won` that is neither in the file nor a known status is a typo, and resolves nothing.
    is_resolved = any(map(statuses.parse_status, options.won)) or any(
        statuses.parse_status(text, (), vendor_statuses) is not status for text, status in status_by_text.items()
    )
    if unknown and not is_resolved:
        others = f" Also unknown: {quote_values(unknown[1:])}." if unknown[1:] else ""
        raise ParseError(
            f"is an unknown status.{others} Name the words that mean won (if none does, name 'won'); "
            "the other unknown words then mean open.",
            line=next(row.line for row in rows if row.status == unknown[0]),
            value=unknown[0],
            option="won",
        )
    return status_by_text | dict.fromkeys(unknown, Status.OPEN)


def _has_refund_flags(rows: list[DealRow], columns: Columns) -> bool:
    """Return whether the `refunded` column holds booleans, such as 0 and 1, instead of amounts."""
    values = {get_text(cell) for cell in {row.refunded for row in rows}}
    if _AMOUNT_HEADER.search(columns.get_heading("refunded").key):
        return False
    # A spreadsheet's number format can turn the flags into 0.00 and 1.00.
    return all(statuses.is_flag(re.sub(r"[.,]0+$", "", value)) or value.lower() == "refunded" for value in values)


def _detect_minor_units(rows: list[DealRow], columns: Columns, options: ParseOptions) -> bool:
    """Return whether 1200 means 12.00. A vendor's API uses minor units where its dashboard's export does not."""
    if options.amount_unit:
        return options.amount_unit == "minor"
    if columns.get_heading("amount").is_minor_unit:
        return True
    layout = columns.layout
    if not layout.api_headers or columns.get_heading("date").is_utc:  # Only the dashboard writes "(UTC)".
        return False
    values = {get_text(row.amount).lstrip("-") for row in rows} - {""}
    if not values or any(map(_NONZERO_DECIMALS.search, values)):
        return False
    has_vendor_ids = any(re.fullmatch(layout.id_pattern, row.id) for row in rows)
    has_api_headers = bool(columns.find_indexes(layout.api_headers))
    is_snake_case = any("_" in name for name in columns.header)
    are_integers = all(map(str.isdigit, values))
    if are_integers and has_vendor_ids and (has_api_headers or is_snake_case):
        return True
    if not has_api_headers and not (are_integers and has_vendor_ids):
        return False
    row = next(row for row in rows if row.amount)
    message = (
        f"could be in minor units (cents), as from {(layout.name or '').title()}'s API, or in major units (dollars), "
        "as from its dashboard."
    )
    raise ParseError(message, line=row.line, value=get_text(row.amount), option="amount_unit")
