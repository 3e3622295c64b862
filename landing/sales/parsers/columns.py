"""Maps a table's columns to a schema's fields."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from .cells import Cell, get_text, normalize_words
from .currencies import find_currencies, is_header_currency
from .exceptions import ParseError, quote_value, quote_values
from .limits import MAX_VALUE_LENGTH
from .options import ParseOptions
from .schemas import Layout, Schema

_MINOR_UNIT_SUFFIXES = {"CENTS", "PENCE", "MINOR"}
_SUFFIXES = {"UTC", "GMT", "IN", "METADATA", "UNITS"} | _MINOR_UNIT_SUFFIXES
_MULTI_COLUMN_FIELDS = ("email", "cancelled")  # Every matching column counts.


class Heading(NamedTuple):
    """A parsed header, such as "Amount (EUR)" or "Created (UTC)"."""

    key: str  # lowercase and without spaces, so that "CloseDate" and "close_date" equal "Close Date"
    currency: str
    is_minor_unit: bool
    is_utc: bool


@lru_cache(maxsize=4096)
def _parse_heading(header: str) -> Heading:
    words, suffixes = normalize_words(header).split(), set()
    while len(words) > 1 and ((word := words[-1].upper()) in _SUFFIXES or is_header_currency(word)):
        suffixes.add(words.pop().upper())
    currency = min(suffixes - _SUFFIXES, default="")
    if not currency and (symbol := re.search(r"[A-Za-z]{0,2}[$£¥฿₠-₿]", header)) and find_currencies(symbol[0]):
        currency = symbol[0]
        words = words[:-1] if len(currency) > 1 else words  # The letters of "US$" are not part of the key.
    return Heading("".join(words), currency, bool(suffixes & _MINOR_UNIT_SUFFIXES), bool(suffixes & {"UTC", "GMT"}))


def parse_heading(header: str) -> Heading:
    return _parse_heading(header[:MAX_VALUE_LENGTH])


@dataclass
class Columns:
    schema: Schema
    header: list[str]  # unique names
    indexes_by_key: dict[str, list[int]]  # without the ignored columns
    layout: Layout = field(default_factory=Layout)
    indexes: dict[str, list[int]] = field(default_factory=dict)  # by field; for the date, the first non-empty counts
    disabled_fields: set[str] = field(default_factory=set)  # mapped to no column by the user
    errors: list[ParseError] = field(default_factory=list)  # deferred, so that a preview still shows the file

    @property
    def mapping(self) -> dict[str, str]:
        mapped = {name: self.header[self.indexes[name][0]] for name in self.schema.fields if name in self.indexes}
        return mapped | dict.fromkeys(sorted(self.disabled_fields), "")

    @property
    def missing_fields(self) -> list[str]:
        present = self.indexes.keys() | (self.disabled_fields & {"amount"})
        return [names[0] for names in self.schema.required if present.isdisjoint(names)]

    def find_indexes(self, names: Iterable[str]) -> list[list[int]]:
        """Return the column indexes of each of `names` that the header has."""
        keys = dict.fromkeys(name.replace(" ", "") for name in names)
        return [self.indexes_by_key[key] for key in keys if key in self.indexes_by_key]

    def get_heading(self, field_name: str) -> Heading:
        return parse_heading(self.mapping.get(field_name, ""))

    def make_getter(self, field_name: str) -> Callable[[list[Cell]], str]:
        """Return a function from a row to the field's text."""
        indexes = self.indexes.get(field_name)
        if not indexes:
            return lambda row: ""
        first = indexes[0]
        if len(indexes) == 1:
            return lambda row: get_text(row[first])
        if field_name == "email":
            return lambda row: " ".join([get_text(row[index]) for index in indexes]).strip()
        return lambda row: get_text(row[first]) or next(filter(None, (get_text(row[index]) for index in indexes)), "")

    def make_amount_getter(self, field_name: str) -> Callable[[list[Cell]], Cell]:
        """Like `make_getter`, but a workbook's floats stay floats."""
        if field_name not in self.indexes:
            return lambda row: ""
        index = self.indexes[field_name][0]
        return lambda row: get_text(cell) if isinstance(cell := row[index], str) else cell

    def validate(self) -> None:
        if self.errors:
            raise self.errors[0]
        if missing := ", ".join(self.missing_fields):
            message = f"No column was found for: {missing}. The columns are {quote_values(self.header)}."
            raise ParseError(message, option="columns")


def get_known_keys(schema: Schema, options: ParseOptions) -> set[str]:
    """Return the header keys that distinguish a header row from a title."""
    tables = [schema.headers, *(layout.headers for layout in schema.layouts)]
    names = [name for table in tables for names in table.values() for name in names]
    return {parse_heading(name).key for name in [*names, *options.columns.values()]} - {""}


def map_columns(
    names: list[str], title: str, sample_rows: list[list[Cell]], schema: Schema, options: ParseOptions
) -> Columns:
    """Detect the layout and each field's columns from the header `names`, then apply `options.columns`."""
    header, indexes_by_key = _make_unique(names), defaultdict(list)
    ignored = set(map(normalize_words, options.ignored_columns))
    for index, name in enumerate(names):
        if normalize_words(header[index]) not in ignored:
            indexes_by_key[parse_heading(name).key].append(index)
    columns = Columns(schema, header, dict(indexes_by_key))
    columns.layout = _detect_layout(columns, title, sample_rows)
    _detect_fields(columns, options)
    _apply_mapping(columns, options)
    return columns


def _detect_layout(columns: Columns, title: str, sample_rows: list[list[Cell]]) -> Layout:
    id_indexes = [indexes[0] for indexes in columns.find_indexes(columns.schema.headers.get("id", []))[:1]]
    ids = [get_text(cell) for row in sample_rows for index in id_indexes for cell in row[index : index + 1]]

    def count_markers(layout: Layout) -> int:
        has_vendor_ids = bool(layout.id_pattern) and any(re.fullmatch(layout.id_pattern, value) for value in ids)
        has_vendor_title = bool(layout.title and re.fullmatch(layout.title, normalize_words(title)))
        return len(columns.find_indexes(layout.markers)) + 2 * has_vendor_ids + has_vendor_title

    layout = max(columns.schema.layouts, key=count_markers, default=Layout())
    return layout if count_markers(layout) >= 2 else Layout()


def _detect_fields(columns: Columns, options: ParseOptions) -> None:
    schema, layout = columns.schema, columns.layout
    for name in schema.headers | layout.headers:
        general_names = schema.headers.get(name, [])
        if layout.is_crm:
            general_names = [header for header in general_names if not header.startswith(("create", "cancel"))]
        vendor_matches = columns.find_indexes(layout.headers.get(name, []))
        if not (matches := vendor_matches + columns.find_indexes(general_names)):
            continue
        if name in _MULTI_COLUMN_FIELDS:
            columns.indexes[name] = list(dict.fromkeys(index for indexes in matches for index in indexes))
            continue
        has_fallbacks = name == "date" and vendor_matches
        columns.indexes[name] = [indexes[0] for indexes in vendor_matches] if has_fallbacks else matches[0][:1]
        if len(matches[0]) > 1 and name in schema.fields and name not in options.columns:
            candidates = quote_values([columns.header[index] for index in matches[0]])
            message = f"The {name} could be in any of the columns {candidates}."
            columns.errors.append(ParseError(message, option="columns"))

    converted = {name: columns.find_indexes(headers) for name, headers in schema.converted_headers.items()}
    has_currency = "currency" in columns.indexes or columns.get_heading("amount").currency
    if converted.get("amount") and not has_currency and not options.columns.get("currency"):
        columns.indexes |= {name: matches[0][:1] for name, matches in converted.items() if matches}


def _apply_mapping(columns: Columns, options: ParseOptions) -> None:
    fields, header = columns.schema.fields, columns.header
    for name, column in options.columns.items():
        if name not in fields:
            raise ParseError(f"is not one of the fields {', '.join(fields)}.", value=name, option="columns")
        matches = [index for index, other in enumerate(header) if other == column]
        matches = matches or [i for i, other in enumerate(header) if normalize_words(other) == normalize_words(column)]
        if not column:
            columns.indexes.pop(name, None)
            columns.disabled_fields.add(name)
        elif not matches:
            message = f"There is no column {quote_value(column)} for {name}. The columns are {quote_values(header)}."
            columns.errors.append(ParseError(message, option="columns"))
        elif name == "cancelled":  # Adds to the detected columns: each of them revokes a sale.
            columns.indexes[name] = list(dict.fromkeys([matches[0], *columns.indexes.get(name, [])]))
        elif columns.indexes.get(name, [])[:1] != matches[:1]:  # Confirming a detected column keeps its fallbacks.
            columns.indexes[name] = matches[:1]


def _make_unique(names: list[str]) -> list[str]:
    """Name empty and repeated headers by their column number, so that each can be mapped."""
    counts: Counter[str] = Counter()
    header = []
    for number, name in enumerate(names, 1):
        counts[name] += 1
        header.append(f"Column {number}" if not name else name if counts[name] == 1 else f"{name} (column {number})")
    return header
