"""Records sales that come from the API or a simulation."""

from collections.abc import Iterable
from datetime import date, datetime, time
from decimal import Decimal

from django.utils import timezone

from landing.campaigns.models import Campaign
from landing.core.emails import normalize_email
from landing.sales import locks
from landing.sales.parsers import Deal, Status
from landing.sales.parsers.limits import MAX_AMOUNT, MAX_VALUE_LENGTH
from landing.sales.records import DealData
from landing.sales.writer import SaleWriter, WriteResult

MAX_SOURCE_LENGTH = 100  # characters


def build_deal(
    id: str,
    at: datetime | date | None,
    amount: Decimal = Decimal(0),
    currency: str = "USD",
    *,
    emails: Iterable[str] = (),
    visitor_id: str = "",
    status: str = "won",
) -> Deal:
    """Build a deal for `record_deals`, or raise ValueError. `amount` is net of refunds."""
    deal_status = Status(status)
    addresses = tuple(filter(None, map(normalize_email, emails)))
    if not id or any(len(text) > MAX_VALUE_LENGTH or "\0" in text for text in (id, visitor_id)):
        raise ValueError(f"A sale needs an id. It and the visitor id may have at most {MAX_VALUE_LENGTH} characters.")
    if any(len(address) > 500 or "\0" in address for address in addresses):
        raise ValueError("That is not an email address.")
    if not (amount.is_finite() and 0 <= amount < MAX_AMOUNT):
        raise ValueError(f"The amount must be 0 or more, and less than {MAX_AMOUNT:,}.")
    if not (len(currency) == 3 and currency.isascii() and currency.isalpha()):
        raise ValueError("The currency must be a code such as USD.")
    if at is None and deal_status is Status.WON:
        raise ValueError("A won sale needs a date.")
    timestamp = at if at is None or isinstance(at, datetime) else datetime.combine(at, time())
    if timestamp and timezone.is_naive(timestamp):
        timestamp = timezone.make_aware(timestamp)
    amount = amount if deal_status in (Status.WON, Status.OPEN) else Decimal(0)
    return Deal(id, addresses, visitor_id, deal_status, amount, currency.upper(), timestamp, isinstance(at, datetime))


def clean_source(source: str) -> str:
    source = source.strip()
    if not 0 < len(source) <= MAX_SOURCE_LENGTH or not source.isprintable():
        raise ValueError(f"A source's name must have 1 to {MAX_SOURCE_LENGTH} printable characters.")
    return source


def record_deals(source: str, deals: Iterable[Deal], *, demo: Campaign | None = None) -> list[WriteResult]:
    """Store and attribute deals. A deal with a stored id corrects that sale.

    Return a result for each id, in order; of two deals with one id the later applies. Each transaction has up to
    `locks.BATCH_SIZE` deals. With `demo`, the sales are simulated and belong to that campaign only.
    """
    if demo and not demo.is_demo:
        raise ValueError("Only a demo campaign takes simulated sales.")
    source, writer = clean_source(source), SaleWriter(demo.pk if demo else None)
    results = []
    for batch in locks.iterate_write_batches({deal.id: DealData.from_deal(deal) for deal in deals}.items()):
        with locks.lock_sales() as campaign_ids:
            results += writer.write_batch(source, dict(batch), campaign_ids)
    return results
