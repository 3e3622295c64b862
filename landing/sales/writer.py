"""Writes batches of sales with their attribution. Call it inside `locks.lock_sales`, and pass that set of campaigns."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from django.db import connection

from landing.core import clock, prepared
from landing.core.bulk import insert_rows
from landing.sales import deal_stages, refunds, tombstones
from landing.sales.attribution import attribute_sales
from landing.sales.models import Buyer, Correction, Sale
from landing.sales.records import DEAL_COLUMNS, Attribution, DealData, SaleKey, SaleRecord, load_records

type Change = Literal["created", "corrected", "unchanged"]

_COLUMNS = (*SaleRecord._fields[1:-2], *DEAL_COLUMNS, *Attribution._fields)


class WriteResult(NamedTuple):
    change: Change
    record: SaleRecord  # Its `pk` is 0 if it was created.
    previous: SaleRecord | None


@dataclass
class SaleWriter:
    demo_id: int | None = None
    import_id: int | None = None  # With an import, each correction is recorded for undo.
    is_file: bool = False  # A file may lack refunds that other files had. The API reports the net amount.
    keeps_reversals: bool = False  # Stored refunds and lost statuses take precedence, for a file that is outdated.
    remapped_import_ids: Collection[int] = ()  # imports of the same file, whose refunds were parsed differently
    new_ids: Mapping[SaleKey, str] = field(default_factory=dict)  # stored sales whose deal id changes
    now: float = field(default_factory=clock.get_timestamp)

    def plan_batch(self, source: str, deals: Mapping[str, DealData]) -> list[WriteResult]:
        """Return what `write_batch` would do."""
        scope = {"demo": self.demo_id} if self.demo_id else {"demo__isnull": True}
        pks = [pk for (pk,) in prepared.select_rows(Sale, ("pk",), source=source, deal_id__in=list(deals), **scope)]
        stored = {record.deal_id: record for record in load_records(Sale.objects.filter(pk__in=pks))} if pks else {}
        without_erased = tombstones.remove_erased_buyers(list(deals.values()))
        merged = list(map(self._merge_data, without_erased, map(stored.get, deals), strict=True))
        results = []
        for deal_id, data, attribution in zip(deals, merged, attribute_sales(merged, self.demo_id), strict=True):
            is_erased = data is not deals[deal_id] and data.buyer_keys != deals[deal_id].buyer_keys
            moment = data.estimate_moment(self.now)
            record = SaleRecord(0, source, deal_id, self.demo_id, self.import_id, is_erased, moment, data, attribution)
            previous = stored.get(deal_id)
            results.append(self._plan_update(previous, record) if previous else WriteResult("created", record, None))
        return results

    def _merge_data(self, data: DealData, previous: SaleRecord | None) -> DealData:
        if previous is None:
            return data
        if self.keeps_reversals and data.is_won and _is_reversed(previous.data, data):
            return previous.data
        if self.is_file and previous.imported_id not in self.remapped_import_ids:
            data = refunds.carry_over_refunds(data, previous.data)
        if previous.erased:  # A later date must not restore an erased buyer to this sale.
            return data.remove_buyers(set(tombstones.get_erasure_times(data.buyer_keys)))
        return data

    def _plan_update(self, previous: SaleRecord, record: SaleRecord) -> WriteResult:
        attribution = previous.attribution if previous.is_frozen else record.attribution
        deal_id = self.new_ids.get(previous.key, previous.deal_id)
        if (deal_id, record.data) == (previous.deal_id, previous.data):
            return WriteResult("unchanged", previous._replace(attribution=attribution), previous)
        record = record._replace(
            pk=previous.pk,
            deal_id=deal_id,
            erased=previous.erased or record.erased,
            moment=previous.moment if record.data.at == previous.data.at else record.moment,
            attribution=attribution,
        )
        return WriteResult("corrected", record, previous)

    def write_batch(self, source: str, deals: Mapping[str, DealData], campaign_ids: set[int]) -> list[WriteResult]:
        results = self.plan_batch(source, deals)
        if created := {result.record.deal_id: result.record for result in results if not result.previous}:
            keys = insert_rows(Sale, _COLUMNS, list(map(_to_row, created.values())), "RETURNING id, deal_id")
            _insert_buyers({pk: created[deal_id].data for pk, deal_id in keys})
            deal_stages.queue_stage_updates(created.values())
            campaign_ids.update(filter(None, (record.attribution.campaign_id for record in created.values())))
        if self.import_id:
            Correction.objects.bulk_create(
                _build_correction(previous, record)
                for change, record, previous in results
                if previous and change == "corrected"
            )
        update_records([(previous, record) for _, record, previous in results if previous], campaign_ids)
        return results


def _is_reversed(stored: DealData, data: DealData) -> bool:
    has_more_refunds = stored.gross_units - stored.units > data.gross_units - data.units
    return has_more_refunds or stored.status in (Sale.Status.LOST, Sale.Status.FAILED, Sale.Status.REFUNDED)


def _to_row(record: SaleRecord) -> tuple[Any, ...]:
    """Return the values of `_COLUMNS`."""
    status, units, currency, day, *other_values, _ = record.data
    return *record[1:-2], status, units, currency, day and day.isoformat(), *other_values, *record.attribution


def update_records(pairs: Sequence[tuple[SaleRecord, SaleRecord]], campaign_ids: set[int]) -> None:
    """Replace the first record of each pair with the second."""
    if not (pairs := [(old, new) for old, new in pairs if old != new]):
        return
    assignments = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in _COLUMNS)
    with connection.cursor() as cursor:
        statement = f"UPDATE {Sale._meta.db_table} SET {assignments} WHERE id = %s"
        cursor.executemany(statement, [(*_to_row(new), new.pk) for _, new in pairs])
    if changed_buyers := {new.pk: new.data for old, new in pairs if old.data.addresses != new.data.addresses}:
        Buyer.objects.filter(sale__in=changed_buyers).delete()
        _insert_buyers(changed_buyers)
    deal_stages.queue_stage_updates(record for pair in pairs for record in pair)
    campaign_ids.update(filter(None, (record.attribution.campaign_id for pair in pairs for record in pair)))


def reattribute_records(records: Sequence[SaleRecord]) -> list[SaleRecord]:
    """Return `records` with their current attribution. Nothing is written."""
    records_by_demo = defaultdict(list)
    for record in records:
        if not record.is_frozen:
            records_by_demo[record.demo_id].append(record)
    attributions = {
        record.pk: attribution
        for demo_id, group in records_by_demo.items()
        for record, attribution in zip(group, attribute_sales([record.data for record in group], demo_id), strict=True)
    }
    return [record._replace(attribution=attributions.get(record.pk, record.attribution)) for record in records]


def reattribute_sales(pks: Sequence[int], campaign_ids: set[int]) -> None:
    records = load_records(Sale.objects.filter(pk__in=pks))
    update_records(list(zip(records, reattribute_records(records), strict=True)), campaign_ids)


def _insert_buyers(data_by_pk: Mapping[int, DealData]) -> None:
    rows = [(pk, address) for pk, data in data_by_pk.items() for address in data.addresses]
    insert_rows(Buyer, ("sale", "address"), rows, "")


def _build_correction(old: SaleRecord, new: SaleRecord) -> Correction:
    values = old.data._asdict() | {"day": old.data.day and old.data.day.isoformat()}
    buyers = {name: values.pop(name) for name in ("addresses", "visitor")}
    return Correction(
        imported_id=new.imported_id,
        sale_id=old.pk,
        before={"facts": values, "deal_id": old.deal_id, "imported": old.imported_id, "moment": old.moment},
        buyers=buyers if old.data.buyer_keys != new.data.buyer_keys else None,
    )
