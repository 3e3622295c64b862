"""Sales as named tuples, for bulk reads and writes. Model instances would multiply an import's CPU time."""

import json
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, date, datetime, time
from typing import NamedTuple, Self

from django.db.models import QuerySet

from landing.sales import money
from landing.sales.models import Buyer, Sale
lazy from landing.sales.parsers import Deal

HOUR = 3600

type SaleKey = tuple[str, str]  # source and deal id
type DealsBySource = dict[str, dict[str, DealData]]  # by source, then by deal id


class DealData(NamedTuple):
    """What a source reports about a deal. Undo records store these field names."""

    status: str
    units: int
    currency: str
    day: date | None
    at: float | None
    until: float | None
    refunds: str  # `refund_units` as JSON
    visitor: str
    addresses: tuple[str, ...]  # sorted

    @classmethod
    def from_deal(cls, deal: Deal) -> Self:
        day = at = until = None
        if deal.at:
            day, at = deal.at.date(), deal.at.timestamp()
            if deal.has_time:  # The time was truncated to the minute or the second.
                until = at + (0 if deal.at.microsecond else 1 if deal.at.second else 60)
            else:  # The day ends last at UTC-12.
                until = datetime.combine(day, time(), UTC).timestamp() + 36 * HOUR
        units, emails = money.to_units(deal.amount), tuple(sorted(set(deal.emails)))
        refunds = serialize_refunds({k: money.to_units(v) for k, v in deal.refunds.items()}) if deal.refunds else ""
        return cls(deal.status.value, units, deal.currency, day, at, until, refunds, deal.visitor_id, emails)

    @property
    def is_won(self) -> bool:
        return self.status == Sale.Status.WON

    @property
    def has_time(self) -> bool:
        return self.at is not None and self.until is not None and self.until - self.at <= HOUR

    @property
    def refund_units(self) -> dict[str, int]:
        """The units of each refund, by refund key."""
        return json.loads(self.refunds) if self.refunds else {}

    @property
    def gross_units(self) -> int:
        return self.units + sum(self.refund_units.values())

    @property
    def buyer_keys(self) -> set[str]:
        return {*self.addresses, self.visitor} - {""}

    def estimate_moment(self, now: float) -> float | None:
        """Return the most likely time of the sale: noon if only the day is known, and never after `now`."""
        return None if self.at is None else min(self.at + (0 if self.has_time else 12 * HOUR), now)

    def remove_buyers(self, buyer_keys: set[str]) -> Self:
        addresses = tuple(address for address in self.addresses if address not in buyer_keys)
        return self._replace(addresses=addresses, visitor="" if self.visitor in buyer_keys else self.visitor)


def serialize_refunds(refund_units: Mapping[str, int]) -> str:
    nonzero = {key: units for key, units in refund_units.items() if units}
    return json.dumps(nonzero, sort_keys=True) if nonzero else ""


class Attribution(NamedTuple):
    campaign_id: int | None = None
    action: str = ""
    rule: str = ""
    lead_id: int | None = None
    person: int | None = None
    touched_at: float | None = None
    probability: float | None = None


UNMATCHED = Attribution()
DEAL_COLUMNS = DealData._fields[:-1]


class SaleRecord(NamedTuple):
    pk: int
    source: str
    deal_id: str
    demo_id: int | None
    imported_id: int | None
    erased: bool
    moment: float | None
    data: DealData
    attribution: Attribution

    @property
    def key(self) -> SaleKey:
        return self.source, self.deal_id

    @property
    def is_frozen(self) -> bool:
        """Whether it is attributed to an erased person, and so cannot be attributed again."""
        attribution = self.attribution
        if attribution.campaign_id is None or attribution.lead_id is not None:
            return False
        return attribution.rule != Sale.Rule.VISIT or (self.erased and not self.data.visitor)


def load_records(sales: QuerySet[Sale]) -> list[SaleRecord]:
    own_columns = SaleRecord._fields[:-2]
    rows = list(sales.values_list(*own_columns, *DEAL_COLUMNS, *Attribution._fields))
    if not rows:
        return []
    addresses = defaultdict(list)
    for pk, address in Buyer.objects.filter(sale__in=sales.values("pk")).values_list("sale", "address"):
        addresses[pk].append(address)
    start, end = len(own_columns), len(own_columns) + len(DEAL_COLUMNS)
    return [
        SaleRecord._make(
            (*row[:start], DealData._make((*row[start:end], tuple(sorted(addresses[row[0]])))), Attribution(*row[end:]))
        )
        for row in rows
    ]
