"""Extracts the mapped cells of each deal row from a table, and skips totals, notes and other ledger entries."""

import re
from typing import NamedTuple

from .cells import Cell, extract_emails, get_values, is_total_label, normalize_words
from .columns import Columns
from .exceptions import ParseError, quote_value
from .results import SkippedRow
from .status_columns import Override, StatusColumns, UnmappedStatus
from .tables import Table

_DIGIT = re.compile(r"\d")
_LEDGER_WORDS = {"payout", "withdrawal", "fee", "stripe_fee", "adjustment", "topup", "currency conversion"}
_NEGATIVE = re.compile(r"[-−–(]")


class DealRow(NamedTuple):
    line: int
    id: str
    emails: tuple[str, ...]
    visitor_id: str
    status: str
    amount: Cell
    captured: Cell
    refunded: Cell
    currency: str
    date: str
    title: str
    override: Override | None
    unmapped_status: UnmappedStatus | None


def extract_deal_rows(table: Table, skipped: list[SkippedRow]) -> list[DealRow]:
    columns, layout = table.columns, table.columns.layout
    get_id, get_email, get_visitor_id, get_status, get_currency, get_date, get_title = map(
        columns.make_getter, ("id", "email", "visitor_id", "status", "currency", "date", "title")
    )
    get_type, get_refund_sale_id, get_refund_email = map(
        columns.make_getter, ("type", "refund_sale_id", "refund_email")
    )
    get_amount, get_captured, get_refunded = map(columns.make_amount_getter, ("amount", "captured", "refunded"))
    status_columns = StatusColumns(columns)
    has_line_items = layout.has_line_items and "status" in columns.indexes
    rows: list[DealRow] = []
    first_invalid_email = None
    for line, cells in table.rows:
        row = DealRow(
            line,
            get_id(cells),
            extract_emails(get_email(cells)),
            get_visitor_id(cells),
            get_status(cells),
            get_amount(cells),
            get_captured(cells),
            get_refunded(cells),
            get_currency(cells),
            get_date(cells),
            get_title(cells),
            status_columns.find_override(cells),
            status_columns.find_unmapped_status(cells),
        )
        if has_line_items and rows and not row.status and not row.amount:
            continue
        if not row.emails:
            if not (values := get_values(cells)):
                continue
            if reason := _get_skip_reason(row, values, columns):
                skipped.append(SkippedRow(line, reason))
                continue
        if row_type := get_type(cells):
            is_debit = _NEGATIVE.search(str(row.amount))
            if not re.fullmatch(layout.refund_types if is_debit else layout.sale_types, normalize_words(row_type)):
                skipped.append(SkippedRow(line, f"Not a sale or its refund: {quote_value(row_type)}."))
                continue
            if is_debit:
                emails = extract_emails(get_refund_email(cells)) or row.emails
                row = row._replace(id=get_refund_sale_id(cells) or row.id, emails=emails)
        if not row.emails and not first_invalid_email and get_email(cells):
            first_invalid_email = line, get_email(cells)
        rows.append(row)
    if first_invalid_email and not any(row.emails or row.visitor_id for row in rows):
        line, value = first_invalid_email
        message = f"is not an email address, nor is any value in the column {quote_value(columns.mapping['email'])}."
        raise ParseError(message, line=line, value=value, option="columns")
    return rows


def _get_skip_reason(row: DealRow, values: list[str], columns: Columns) -> str | None:
    """Classify a row without an email address. It can still be a deal, which no lead will match."""
    has_date = bool(_DIGIT.search(row.date))
    if normalize_words(row.date) == normalize_words(columns.mapping["date"]):
        return "A repeated header."
    if is_total_label(values[0]) and not (has_date and row.id and row.id != values[0]):
        return "A total."
    if not row.visitor_id and not _LEDGER_WORDS.isdisjoint(map(str.lower, values)):
        return "Not a sale: a payout, fee or adjustment without a buyer."
    if len(values) == 1 or not (has_date or row.visitor_id or (row.id and row.status)):
        return "No contact and no date: a note or a total."
    return None
