"""Merges the rows of one deal."""

from collections import Counter
from decimal import Decimal
from hashlib import blake2b

from .amounts import ZERO
from .cells import parse_id
from .dates import has_time
from .entries import Entry
from .exceptions import ParseError
from .options import ParseOptions
from .results import DERIVED_ID_PREFIX, REFUND_TOTAL_KEY, Deal, SkippedRow, Status

NO_DATE_REASON = "A won deal with no date."


def derive_id(entry: Entry, occurrences: dict[str, int]) -> str:
    """Derive an id from the row's buyers, date and amount, and from the count of equal rows before it.

    The status, refund, currency and time zone are excluded, so that a later import can correct them.
    """
    row = entry.row
    timestamp = entry.at.isoformat()[:19] if entry.at else ""
    content = f"{sorted(row.emails)}|{row.visitor_id}|{timestamp}|{entry.amount or ZERO}"
    digest = blake2b(content.encode(), digest_size=12).hexdigest()
    occurrences[digest] = count = occurrences.get(digest, 0) + 1
    return f"{DERIVED_ID_PREFIX}{digest}-{count}"


def build_deal(deal_id: str, entries: list[Entry], options: ParseOptions, duplicates: list[SkippedRow]) -> Deal | None:
    """Merge entries with one id, not all of them refunds. Return None for a won deal without a date."""
    primary = entries[0]
    row, refunded, status = primary.row, primary.refunded, primary.status
    emails, visitor_id = row.emails, row.visitor_id
    refunds: dict[str, Decimal] = {}
    if len(entries) > 1:
        primary = _select_primary_entry([entry for entry in entries if not entry.is_refund])
        row, status = primary.row, primary.status
        refunded = primary.refunded
        if status is Status.WON:  # A refund column holds a running total, while each refund row is one of its own.
            refunds = _collect_refunds(primary, entries)
            refunded = max(sum(refunds.values(), ZERO), *(entry.refunded for entry in entries))
        emails = tuple(dict.fromkeys(email for entry in entries for email in entry.row.emails))
        visitor_id = next(filter(None, (entry.row.visitor_id for entry in entries)), "")
        duplicates += [
            SkippedRow(entry.row.line, f"A duplicate of line {row.line}.")
            for entry in entries
            if entry is not primary and entry.row[1:] == row[1:]
        ]
    if status is None:
        if primary.amount and not options.won:
            message = "The status is empty. Fill it in, or name the words that mean won; an empty one then means open."
            raise ParseError(message, line=row.line, option="won")
        status = Status.OPEN

    amount = max(primary.amount or ZERO, ZERO) if status is Status.OPEN else ZERO  # An open one is pipeline.
    if status is Status.WON or (status is Status.REFUNDED and 0 < refunded < (primary.amount or 0)):
        if primary.at is None:
            return None
        amount = max((primary.amount or ZERO) - refunded, ZERO)
        status = Status.REFUNDED if refunded and not amount else Status.WON
    if (refunded or status is Status.REFUNDED) and primary.amount:
        refunds[REFUND_TOTAL_KEY] = max(primary.amount - amount - sum(refunds.values()), ZERO)
    has_time_of_day = primary.at is not None and has_time(primary.at)
    visitor_id = visitor_id and parse_id(visitor_id, row.line)
    return Deal(
        deal_id,
        emails,
        visitor_id,
        status,
        amount,
        primary.currency,
        primary.at,
        has_time_of_day,
        row.line,
        refunds or None,
    )


def _select_primary_entry(entries: list[Entry]) -> Entry:
    """Return the entry with the deal's current status. The others add contacts, or are earlier attempts and stages."""
    won = [entry for entry in entries if entry.status is Status.WON]
    if not won:
        return max(reversed(entries), key=lambda entry: (entry.status is Status.REFUNDED, entry.status is not None))
    primary = max(won, key=lambda entry: (entry.amount is not None, entry.at is not None))
    for entry in entries:
        if entry.status is Status.WON or entry.status is None:
            has_other_amount = entry.amount is not None and (entry.amount, entry.currency) != (
                primary.amount,
                primary.currency,
            )
            if has_other_amount or entry.at not in (None, primary.at):
                raise _make_conflict_error(entry, primary, "another amount or date")
    for entry in entries:
        if entry.status is Status.LOST:
            if entry.at is None or primary.at is None or entry.at == primary.at:
                raise _make_conflict_error(entry, primary, "the opposite status")
            if entry.at > primary.at:
                return entry
    return primary


def make_refund_key(entry: Entry, amount: Decimal, occurrences: Counter[object]) -> str:
    """Number equal refunds per buyer, since a report with a row per contact repeats them for each contact."""
    key = f"{entry.id}|{entry.at and entry.at.date()}|{amount.normalize():f}"
    occurrences[key, entry.row.emails, entry.row.visitor_id] += 1
    return f"{key}|{occurrences[key, entry.row.emails, entry.row.visitor_id]}"


def _collect_refunds(primary: Entry, entries: list[Entry]) -> dict[str, Decimal]:
    occurrences: Counter[object] = Counter()
    refunds = {}
    for entry in entries:
        if entry.status is Status.REFUNDED or (entry.is_refund and entry.status in (Status.WON, None)):
            if entry.amount and entry.currency != primary.currency:
                raise _make_conflict_error(entry, primary, "another currency")
            amount = entry.refunded or abs(entry.amount or primary.amount or ZERO)
            if entry.refunded and not entry.is_refund:
                continue
            refunds[make_refund_key(entry, amount, occurrences)] = amount
    return refunds


def _make_conflict_error(entry: Entry, primary: Entry, difference: str) -> ParseError:
    return ParseError(
        f"is also the id on line {primary.row.line}, with {difference}. "
        "Correct one of them. If the rows are line items, map the field amount to the order's total. "
        "If each row is a separate sale, map the field id to another column or to nothing.",
        line=entry.row.line,
        value=entry.id,
        option="columns",
    )
