"""Refund rows that do not carry the id of their sale."""

from collections import Counter, defaultdict
from datetime import date
from decimal import Decimal

from .amounts import ZERO
from .deals import make_refund_key
from .entries import Entry
from .results import Deal, Refund, SkippedRow, Status


def apply_refunds(refunds: list[Entry], deals: list[Deal], skipped: list[SkippedRow]) -> list[Refund]:
    """Deduct each refund from its buyer's sales up to its date: one of equal amount, or else the latest.

    Return the refunds that no sale covers.
    """
    if not refunds:
        return []
    unmatched: list[Refund] = []
    occurrences: Counter[object] = Counter()
    events: list[tuple[date, int, Deal | Entry]] = [(deal.at.date(), 0, deal) for deal in deals if deal.at]
    events += [(refund.at.date() if refund.at else date.max, 1, refund) for refund in refunds]
    # Stacks of the sales so far, keyed by buyer and currency, with and without the amount.
    sales: dict[tuple[str, str, Decimal | None], list[Deal]] = defaultdict(list)
    for _, _, event in sorted(events, key=lambda event: event[:2]):
        if isinstance(event, Deal):
            if event.is_won:
                for buyer_key in filter(None, (*event.emails, event.visitor_id)):
                    sales[buyer_key, event.currency, None].append(event)
                    sales[buyer_key, event.currency, event.amount].append(event)
            continue
        row = event.row
        if event.status not in (Status.WON, Status.REFUNDED, None):
            skipped.append(SkippedRow(row.line, "A refund that was not paid out."))
            continue
        remaining = refund_amount = -(event.amount or ZERO)
        key, buyer_keys = (
            make_refund_key(event, refund_amount, occurrences),
            tuple(filter(None, (*row.emails, row.visitor_id))),
        )
        for amount in (refund_amount, None):
            for buyer_key in buyer_keys:
                remaining = _deduct_refund(key, remaining, sales[buyer_key, event.currency, amount])
        if remaining:
            unmatched.append(
                Refund(key, event.id, buyer_keys, remaining, event.currency, event.at and event.at.date(), row.line)
            )
    return unmatched


def _deduct_refund(key: str, remaining: Decimal, stack: list[Deal]) -> Decimal:
    while remaining and stack:
        deal = stack[-1]
        deducted = min(remaining, deal.amount)
        remaining -= deducted
        deal.amount -= deducted
        deal.refunds = deal.refunds or {}
        deal.refunds[key] = deal.refunds.get(key, ZERO) + deducted
        if not deal.amount:
            stack.pop()
            if deducted:
                deal.status = Status.REFUNDED
    return remaining
