"""Parsers for CSV and XLSX files of sales, contacts, stages and ad spend. They use neither Django nor the database.

Any invalid file or option raises `ParseError`. See docs/sales-files.md.
"""

from .contacts import parse_contacts
from .exceptions import ParseError
from .limits import MAX_BYTES, TOO_LARGE_MESSAGE
from .options import AMOUNT_UNITS, DATE_ORDERS, DECIMAL_MARKS, ParseOptions
from .previews import Preview, build_preview, read_preview_bytes
from .results import (
    DERIVED_ID_PREFIX,
    REFUND_TOTAL_KEY,
    ContactsFile,
    Deal,
    Refund,
    SalesFile,
    SkippedRow,
    SpendFile,
    SpendKey,
    Status,
)
from .sales import parse_sales
from .schemas import SCHEMAS
from .spend import parse_spend
from .stages import StageRow, parse_stages

__all__ = [
    "AMOUNT_UNITS",
    "DATE_ORDERS",
    "DECIMAL_MARKS",
    "DERIVED_ID_PREFIX",
    "MAX_BYTES",
    "REFUND_TOTAL_KEY",
    "SCHEMAS",
    "TOO_LARGE_MESSAGE",
    "ContactsFile",
    "Deal",
    "ParseError",
    "ParseOptions",
    "Preview",
    "Refund",
    "SalesFile",
    "SkippedRow",
    "SpendFile",
    "SpendKey",
    "StageRow",
    "Status",
    "build_preview",
    "parse_contacts",
    "parse_sales",
    "parse_spend",
    "parse_stages",
    "read_preview_bytes",
]
