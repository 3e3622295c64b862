"""The parsers' result types."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

REFUND_TOTAL_KEY = ""  # the key of refunds that come from a column or a status, not from a row of their own
DERIVED_ID_PREFIX = "row-"  # of an id that was derived from a row's content


class Status(StrEnum):
    WON = "won"
    OPEN = "open"
    LOST = "lost"
    FAILED = "failed"
    REFUNDED = "refunded"  # in full; a partially refunded deal is still won


@dataclass(slots=True)
class Deal:
    id: str
    emails: tuple[str, ...]  # normalized; may be empty
    visitor_id: str  # or ""
    status: Status
    amount: Decimal  # net of refunds, non-negative, with at most four decimals; 0 unless the deal is won
    currency: str
    at: datetime | None  # timezone-aware; None only if the deal is not won
    has_time: bool  # If False, `at` is the start of the day.
    line: int = 0
    refunds: dict[str, Decimal] | None = None  # what was subtracted from `amount`, by refund key

    @property
    def is_won(self) -> bool:
        return self.status is Status.WON


@dataclass(frozen=True, slots=True)
class Refund:
    """A refund row, or the remainder of one, whose sale is not in the file."""

    key: str  # the same in every file that has this row
    id: str  # its own, its sale's, or ""
    buyer_keys: tuple[str, ...]  # email addresses and the visitor id
    amount: Decimal
    currency: str
    day: date | None
    line: int


@dataclass(frozen=True, slots=True)
class SkippedRow:
    line: int
    reason: str


@dataclass(frozen=True)
class SalesFile:
    deals: list[Deal]  # unique by id, in file order
    refunds: list[Refund]
    skipped: list[SkippedRow]
    layout: str | None
    mapping: dict[str, str]  # field to header; gives the same result as `ParseOptions.columns`
    checksum: str  # of the file's bytes and the sheet's name


@dataclass(frozen=True)
class ContactsFile:
    known_since: dict[str, datetime | None]  # the earliest date of each normalized email address
    skipped: list[SkippedRow]


class SpendKey(NamedTuple):
    date: date
    platform: str  # or ""
    utm_campaign: str  # or ""
    currency: str


@dataclass(frozen=True)
class SpendFile:
    daily_spend: dict[SpendKey, Decimal]
    period_row_count: int  # rows that cover several days, and were split evenly
    skipped: list[SkippedRow]
