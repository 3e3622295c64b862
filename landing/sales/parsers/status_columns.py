"""Columns other than `status` that say a row is not a sale. Known ones are applied; unknown ones are reported."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from . import statuses
from .cells import Cell, get_text, normalize_words
from .columns import Columns, parse_heading
from .exceptions import ParseError, quote_value
from .results import Status
from .schemas import StatusOverride

# Searched in a header's key, which has no spaces.
_STATUS_HEADER = re.compile(
    r"status$|^status|stage$|^(?:deal|order|payment)state$|^(?:result|phase|statut|estado|zustand)$"
)
_SUCCESS_HEADER = re.compile(r"(?:is)?(?:paid|signed|sold|closed|completed?|success(?:ful)?|converted|bezahlt)")
_REFUND_HEADER = re.compile(r"refund(?!able|polic)|erstatt|rembours|reembols|creditnote|credited")
_CANCELLATION_HEADER = re.compile(
    r"cancel(?!.*(?:polic|url|period))|(?<!a)void|chargeback|chargedback|^(?:is)?(?:lost|disputed|returned|returns?|reversed)$"
    r"|^return(?:ed)?(?:at|on|date|amount)$|storn|annul|deleted"
)
_REVOKED = (Status.LOST, Status.FAILED, Status.REFUNDED)


class Override(NamedTuple):
    status: Status
    is_flag: bool  # A refund flag yields to a refunded amount on the same row.


class UnmappedStatus(NamedTuple):
    """A cell in an unmapped column that contradicts counting its row as a sale."""

    header: str
    value: str
    field: str  # the field that the column probably holds

    def to_error(self, line: int) -> ParseError:
        kind, condition = {
            "status": ("a status", "or to nothing if every row is a sale"),
            "refunded": ("a refund", "or ignore the column if it is not about refunds"),
            "cancelled": ("a cancellation or a full refund", "or ignore the column if such rows are still sales"),
        }[self.field]
        column = quote_value(self.header)
        message = f"looks like {kind}. Map the field {self.field} to the column {column}, {condition}."
        if self.is_partial_refund:
            message = f"in {column} does not say how much was refunded. Map the field refunded to the column that does."
        return ParseError(message, line=line, value=self.value, option="columns")

    @property
    def is_partial_refund(self) -> bool:
        return "part" in self.value.lower() and "refund" in f"{self.header} {self.value}".lower()

    @property
    def is_about_refund(self) -> bool:
        return self.field == "refunded" or "refund" in f"{self.header} {self.value}".lower()


class StatusColumns:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._has_status = "status" in columns.indexes
        mapped = {index for indexes in columns.indexes.values() for index in indexes}
        unmapped = {index for indexes in columns.indexes_by_key.values() for index in indexes} - mapped
        disabled = columns.disabled_fields

        rules = [] if "status" in disabled else [*columns.layout.overrides, *columns.schema.overrides]
        evaluators: list[tuple[int, Callable[[str], Override | None]]] = [
            (index, partial(_evaluate_rule, rule))
            for rule in rules
            for indexes in columns.find_indexes(rule.headers)
            for index in unmapped.intersection(indexes)
            if not (rule.status == Status.REFUNDED and "refunded" in disabled)
        ]
        for index in columns.indexes.get("cancelled", []):
            evaluators.append((index, partial(_evaluate_cancellation, self._get_key(index))))
        self._evaluators = [(index, lru_cache(256)(evaluate)) for index, evaluate in evaluators]

        self._unmapped_indexes = sorted(unmapped)
        self._suspect_fields = {
            index: field
            for index in self._unmapped_indexes
            if (field := self._classify_header(self._get_key(index))) and field not in disabled
            if index not in dict(evaluators)
        }
        words = statuses.REVOKING_WORDS | statuses.PARTIAL_REFUND_WORDS
        words |= set() if self._has_status else statuses.PIPELINE_WORDS
        if not unmapped or "status" in disabled or (self._has_status and "cancelled" in disabled):
            words = frozenset()
        # Precomputed spellings make the check one set operation for each row, however wide the file is.
        self._suspect_values = {
            change_case(word).replace(" ", separator) + padding
            for word in words
            for change_case in (str.lower, str.upper, str.title, str.capitalize)
            for separator in " _-"
            for padding in ("", " ", "  ", "\xa0")
        }

    def _get_key(self, index: int) -> str:
        return parse_heading(self._columns.header[index]).key

    def _classify_header(self, key: str) -> str | None:
        if _REFUND_HEADER.search(key):
            # A vendor's export has further refund columns, such as URLs, beside the amount.
            return None if "refunded" in self._columns.indexes and self._columns.layout.name else "refunded"
        if _CANCELLATION_HEADER.search(key):
            return "cancelled"
        return (
            "status"
            if not self._has_status and (_STATUS_HEADER.search(key) or _SUCCESS_HEADER.fullmatch(key))
            else None
        )

    def find_override(self, cells: list[Cell]) -> Override | None:
        for index, evaluate in self._evaluators:
            if override := evaluate(get_text(cells[index])):
                return override
        return None

    def find_unmapped_status(self, cells: list[Cell]) -> UnmappedStatus | None:
        header = self._columns.header
        for index, field in self._suspect_fields.items():
            value = get_text(cells[index])
            if field != "status":
                if statuses.is_set(value):
                    is_amount = field == "refunded" and value != "1" and re.fullmatch(r"\D{0,4}[\d.,' ]+\D{0,4}", value)
                    return UnmappedStatus(header[index], value, "refunded" if is_amount else "cancelled")
            elif _SUCCESS_HEADER.fullmatch(self._get_key(index)):
                if normalize_words(value) in statuses.FALSE_WORDS:
                    return UnmappedStatus(header[index], value, field)
            elif value and statuses.parse_status(value) is not Status.WON:
                return UnmappedStatus(header[index], value, field)
        if not self._suspect_values.isdisjoint(cells):
            for index in self._unmapped_indexes:
                if cells[index] in self._suspect_values:
                    field = "cancelled" if self._has_status else "status"
                    return UnmappedStatus(header[index], get_text(cells[index]), field)
        return None


def _evaluate_rule(rule: StatusOverride, value: str) -> Override | None:
    match rule.condition:
        case "status":
            status = statuses.parse_status(value)
            return Override(status, is_flag=True) if status in _REVOKED else None
        case "set":
            applies = statuses.is_set(value)
        case "true":
            applies = normalize_words(value) in statuses.TRUE_WORDS
        case "false":
            applies = normalize_words(value) in statuses.FALSE_WORDS - {"0"} or value == "0"
        case expected:
            applies = normalize_words(value) == expected
    return Override(Status(rule.status), is_flag=rule.condition == "set") if applies else None


def _evaluate_cancellation(header_key: str, value: str) -> Override | None:
    """Under a header such as "Cancel reason" any value counts. Under others, only a flag, a date or a status does."""
    if not statuses.is_set(value):
        return None
    if (status := statuses.parse_status(value)) in _REVOKED:
        return Override(status, is_flag=True)
    if _REFUND_HEADER.search(header_key):
        if "part" in value.lower():
            return Override(Status.WON, is_flag=True)
        return Override(Status.REFUNDED, is_flag=True)
    is_cancelled = _CANCELLATION_HEADER.search(header_key) or statuses.is_flag(value) or value[0].isdigit()
    return Override(Status.LOST, is_flag=True) if is_cancelled else None
