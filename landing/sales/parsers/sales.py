"""Parses a sales file: table, rows, entries, deals, refunds."""

from hashlib import sha256

from .cells import normalize_words
from .columns import Columns
from .deals import NO_DATE_REASON, build_deal, derive_id
from .entries import Entry, make_partial_refund_error, parse_entries
from .exceptions import ParseError, quote_value
from .options import ParseOptions
from .refunds import apply_refunds
from .results import Deal, SalesFile, SkippedRow
from .rows import extract_deal_rows
from .schemas import SCHEMAS
from .statuses import is_partial_refund
from .tables import open_table
from .xlsx_reader import check_currency_formats


def parse_sales(data: bytes, options: ParseOptions) -> SalesFile:
    """Return the deals in a CSV or XLSX file, won or not. Raise `ParseError` if the file is ambiguous."""
    table = open_table(data, SCHEMAS["sales"], options)
    columns = table.columns
    columns.validate()
    skipped: list[SkippedRow] = []
    entries = parse_entries(extract_deal_rows(table, skipped), table, options)
    _check_duplicates_without_ids(entries, columns)
    _check_net_amounts(entries, columns, options)
    uses_default_currency = any(entry.amount and not entry.has_currency for entry in entries)
    if table.sheet and uses_default_currency and "currency" not in columns.disabled_fields:
        check_currency_formats(data, options.currency.upper())

    entries_by_id: dict[str, list[Entry]] = {}
    occurrences: dict[str, int] = {}
    for entry in entries:
        entries_by_id.setdefault(entry.id or derive_id(entry, occurrences), []).append(entry)

    deals, refunds = [], []
    duplicates = [] if columns.layout.has_line_items else skipped  # Line items are expected, so they are not listed.
    for deal_id, group in entries_by_id.items():
        if group[0].is_refund and all(entry.is_refund for entry in group):
            refunds += group
        elif deal := build_deal(deal_id, group, options, duplicates):
            deals.append(deal)
        else:
            skipped.append(SkippedRow(group[0].row.line, NO_DATE_REASON))
    if any(row.reason == NO_DATE_REASON for row in skipped) and not any(deal.is_won for deal in deals):
        raise ParseError(f"No won deal has a date in {quote_value(columns.mapping['date'])}.", option="columns")
    unmatched_refunds = apply_refunds(refunds, deals, skipped)

    statuses = {entry.row.status for entry in entries} if "refunded" not in columns.disabled_fields else set()
    partial_statuses = set(filter(is_partial_refund, statuses))
    for deal in deals:
        if deal.is_won:
            _check_won_deal(deal, entries_by_id[deal.id], partial_statuses)
    skipped.sort(key=lambda row: row.line)
    checksum = sha256(data)
    checksum.update((table.sheet or "").encode())
    return SalesFile(deals, unmatched_refunds, skipped, columns.layout.name, columns.mapping, checksum.hexdigest())


def _check_won_deal(deal: Deal, entries: list[Entry], partial_statuses: set[str]) -> None:
    """Raise if a row mentions a status or a refund that `deal` does not reflect."""
    for entry in entries:
        row = entry.row
        if row.status in partial_statuses and not row.refunded and deal.amount == entry.amount:
            raise make_partial_refund_error(row.line, row.status)
        unmapped = row.unmapped_status if entry.status in (deal.status, None) and not entry.is_refund else None
        if unmapped and not (deal.refunds and unmapped.is_about_refund):
            raise unmapped.to_error(row.line)


def _check_net_amounts(entries: list[Entry], columns: Columns, options: ParseOptions) -> None:
    """A column such as "Net sales" may already be net of refunds, which must not be subtracted twice."""
    is_net = "net" in normalize_words(columns.mapping.get("amount", "")).split()
    if is_net and "refunded" not in options.columns and any(entry.refunded for entry in entries):
        message = (
            "may be net of refunds already. If it is, map the field refunded to nothing. If it is not, map the field "
            f"refunded to the column {quote_value(columns.mapping['refunded'])}."
        )
        raise ParseError(message, value=columns.mapping["amount"], option="columns")


def _check_duplicates_without_ids(entries: list[Entry], columns: Columns) -> None:
    """Reports repeat a deal for each contact or line item, and only an id distinguishes that from two equal deals."""
    if "id" in columns.indexes or "id" in columns.disabled_fields:
        return
    mapped_count = len({index for indexes in columns.indexes.values() for index in indexes})
    has_unmapped_columns = sum(len(indexes) for key, indexes in columns.indexes_by_key.items() if key) > mapped_count
    first_entries: dict[object, Entry] = {}
    for entry in entries:
        row = entry.row
        label = row.title or (" ".join(row.emails) if has_unmapped_columns else "")
        first = first_entries.setdefault((label, row.status, entry.amount, entry.at), entry) if label else entry
        if first is not entry:
            message = (
                f"is also on line {first.row.line} with the same amount and date, as one deal or as two. Map the field "
                "id to the column with the deal's or order's number, or to nothing if each row is a separate sale."
            )
            raise ParseError(message, line=row.line, value=label, option="columns")
