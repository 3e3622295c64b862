"""Applies refund rows whose sale is in another file.

A sale stores the keys of its refunds, so that each counts once however many files have it.
"""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q

from landing.sales import locks, money
from landing.sales.models import Buyer, Sale
from landing.sales.parsers import REFUND_TOTAL_KEY, Refund, SkippedRow
from landing.sales.records import DealData, DealsBySource, SaleKey, SaleRecord, load_records, serialize_refunds


def carry_over_refunds(data: DealData, stored: DealData) -> DealData:
    """Return a file's `data` less the stored refund rows that the file lacks."""
    stored_units = stored.refund_units
    # A key begins with the row's id, which another export of the same refund may lack.
    rekeyed = {key.partition("|")[2] for key in data.refund_units.keys() - stored_units.keys()}
    for key, units in stored_units.items():
        if key != REFUND_TOTAL_KEY and key not in data.refund_units and key.partition("|")[2] not in rekeyed:
            data = _deduct_refund(data, key, units)
    return data


def _deduct_refund(data: DealData, key: str, units: int) -> DealData:
    """A refund total that the source reported is assumed to include this refund, up to its size."""
    refund_units = data.refund_units
    total = refund_units.get(REFUND_TOTAL_KEY, 0)
    included = min(units, total)
    remaining = max(data.units - (units - included), 0)
    refund_units |= {REFUND_TOTAL_KEY: total - included, key: refund_units.get(key, 0) + units}
    status = Sale.Status.REFUNDED.value if data.units and not remaining else data.status
    return data._replace(status=status, units=remaining, refunds=serialize_refunds(refund_units))


def apply_refunds(
    refunds: Sequence[Refund], source: str, file_deals: DealsBySource
) -> tuple[DealsBySource, list[SkippedRow]]:
    """Return the stored sales with `refunds` deducted, and the refunds that match no sale. Nothing is written."""
    updated: dict[SaleKey, DealData] = {}
    skipped = []
    for batch in locks.iterate_batches(refunds):
        by_id, by_buyer = defaultdict(list), defaultdict(list)
        for record in _load_candidates(batch, source):
            if record.deal_id not in file_deals.get(record.source, ()):
                by_id[record.deal_id].append(record)
                for buyer_key in record.data.buyer_keys:
                    by_buyer[buyer_key].append(record)
        for refund in batch:
            purchases = [record for buyer_key in refund.buyer_keys for record in by_buyer[buyer_key]]
            records = _match_by_id(refund, by_id[refund.id]) or _filter_up_to_date(refund, purchases)
            sales = {r.key: updated.get(r.key, r.data) for r in records if r.data.currency == refund.currency}
            if remaining := _allocate_refund(refund, sales, updated):
                amount = money.format_amounts({refund.currency: remaining})
                skipped.append(SkippedRow(refund.line, f"A refund of {amount} that no stored sale covers."))
    by_source: DealsBySource = defaultdict(dict)
    for (sale_source, deal_id), data in updated.items():
        by_source[sale_source][deal_id] = data
    return by_source, skipped


def _load_candidates(refunds: Sequence[Refund], source: str) -> list[SaleRecord]:
    buyer_keys = {key for refund in refunds for key in refund.buyer_keys}
    by_buyer = Q(visitor__in=buyer_keys) | Q(pk__in=Buyer.objects.filter(address__in=buyer_keys).values("sale"))
    records = load_records(Sale.objects.filter(by_buyer | Q(deal_id__in={refund.id for refund in refunds}), demo=None))
    return [record for record in records if source in ("", record.source) and record.data.status != Sale.Status.OPEN]


def _match_by_id(refund: Refund, records: list[SaleRecord]) -> list[SaleRecord]:
    """Return the one sale with the refund's id, unless it has another buyer: unrelated sources share ids."""
    keys = set(refund.buyer_keys)
    matches = [record for record in records if not keys or not record.data.buyer_keys or keys & record.data.buyer_keys]
    return matches if len(matches) == 1 else []


def _filter_up_to_date(refund: Refund, records: list[SaleRecord]) -> list[SaleRecord]:
    """Return the sales up to the refund's date, latest first."""
    earlier = [r for r in records if r.data.day and (refund.day is None or r.data.day <= refund.day)]
    return sorted(earlier, key=lambda record: (record.data.at, record.pk), reverse=True)


def _allocate_refund(refund: Refund, sales: dict[SaleKey, DealData], updated: dict[SaleKey, DealData]) -> int:
    """Deduct `refund` from a sale of equal amount, or else from `sales` in order. Return the remaining units."""
    remaining = money.to_units(refund.amount) - sum(data.refund_units.get(refund.key, 0) for data in sales.values())
    updated |= {key: data for key, data in sales.items() if refund.key in data.refund_units}
    totals = {key: data.refund_units.get(REFUND_TOTAL_KEY, 0) for key, data in sales.items()}
    exact = {key: data for key, data in sales.items() if remaining in (data.units, totals[key])}
    for key, data in (exact | sales).items():
        if (units := min(remaining, data.units + totals[key])) > 0:
            updated[key] = _deduct_refund(data, refund.key, units)
            remaining -= units
    return max(remaining, 0)
