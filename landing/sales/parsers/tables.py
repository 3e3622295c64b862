"""Locates the table in a file: its sheet or delimiter, its header row and its data rows."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from statistics import median_high

from . import csv_reader, limits, xlsx_reader
from .cells import Cell, NumberedRow, Rows, extract_emails, get_text, get_values
from .columns import Columns, get_known_keys, map_columns, parse_heading
from .currencies import find_currencies
from .exceptions import ParseError, quote_values
from .options import ParseOptions
from .schemas import Schema

NO_HEADER = -1
_MIN_HEADER_COVERAGE = 0.75  # of the data's width; a narrower row is a title


@dataclass(frozen=True)
class Table:
    columns: Columns
    rows: Rows  # each at least as wide as the header
    preamble: list[list[str]]  # the non-empty cells of each row above the header
    header_line: int | None
    sheet: str | None
    sheet_names: list[str]

    def get_declared_currency(self, field_name: str) -> str:
        """Return the currency in the field's header, or else in a line such as "Currency: EUR" above the header."""
        if currency := self.columns.get_heading(field_name).currency:
            return currency
        for values in () if "currency" in self.columns.indexes else self.preamble:
            label, _, value = ":".join(values).partition(":")
            if "currency" in label.lower() and find_currencies(value := value.strip(": ")):
                return value
        return ""


def open_table(data: bytes, schema: Schema, options: ParseOptions, preview_row_count: int | None = None) -> Table:
    options.validate()
    if not data:
        raise ParseError("The file is empty.")
    if len(data) > limits.MAX_BYTES:
        raise ParseError(limits.TOO_LARGE_MESSAGE)
    known_keys = get_known_keys(schema, options)
    if xlsx_reader.is_workbook(data):
        max_rows = None if preview_row_count is None else limits.HEADER_SEARCH_ROWS + preview_row_count
        sheet_names, sheets = xlsx_reader.read_sheets(data, options.sheet, max_rows)
    else:
        content = csv_reader.convert_to_utf8(data, options.encoding)
        delimiters = csv_reader.get_delimiters(content)
        delimiter = max(delimiters, key=lambda delimiter: _score_delimiter(content, delimiter, known_keys))
        sheet_names, sheets = [], {"": csv_reader.read_rows(content, delimiter)}

    tables = []
    for sheet, rows in sheets.items():
        if not (head := _read_head(rows)):
            continue
        index = _choose_header(head, known_keys, options.header_line)
        if index == NO_HEADER:
            header_line, names = None, [""] * max(len(row) for _, row in head)
        else:
            header_line, names = head[index][0], list(map(get_text, head[index][1]))
        sample_rows = [row for _, row in head[index + 1 :]]
        preamble = [get_values(row) for _, row in head[: max(index, 0)]]
        columns = map_columns(names, preamble[0][0] if preamble else "", sample_rows, schema, options)
        if schema.is_header_optional:
            _detect_email_columns(columns, sample_rows, has_header=index != NO_HEADER)
        data_rows = _validate_rows(chain(head[index + 1 :], rows), len(names))
        tables.append(Table(columns, data_rows, preamble, header_line, sheet or None, sheet_names))
    if not tables:
        raise ParseError("The file has only empty rows.")
    complete_sheets = [table.sheet or "" for table in tables if not table.columns.missing_fields]
    if len(complete_sheets) > 1 and preview_row_count is None:
        raise ParseError(f"Several sheets have the required columns: {quote_values(complete_sheets)}.", option="sheet")
    return min(tables, key=lambda table: len(table.columns.missing_fields))


def _score_delimiter(content: bytes, delimiter: str, known_keys: set[str]) -> tuple[int, int]:
    """Return the number of known headers and the table's width under `delimiter`."""
    head = []
    # A wrong delimiter can make a valid file look malformed. With the right one, the error is raised again later.
    with suppress(ParseError):
        for row in islice(csv_reader.read_rows(content, delimiter, strict=False), limits.HEADER_SEARCH_ROWS):
            head.append(get_values(row[1][: limits.MAX_COLUMNS]))
    if not (head := list(filter(None, head))):
        return 0, 0
    index = _detect_header(head, known_keys)
    known_count = 0 if index == NO_HEADER else _count_known(head[index], known_keys)
    return known_count if known_count > 1 else 0, min(len(head[max(index, 0)]), _get_data_width(head))


def _read_head(rows: Rows) -> list[NumberedRow]:
    head = []
    for line, row in islice(rows, limits.HEADER_SEARCH_ROWS):
        if len(row) > limits.MAX_COLUMNS:
            raise ParseError(f"There are more than {limits.MAX_COLUMNS:,} columns.", line=line)
        if any(map(get_text, row)):
            head.append((line, row))
    return head


def _choose_header(head: list[NumberedRow], known_keys: set[str], header_line: int | None) -> int:
    if header_line is None:
        return _detect_header([get_values(row) for _, row in head], known_keys)
    lines = [line for line, _ in head]
    if header_line not in lines:
        message = f"is not among the first {limits.HEADER_SEARCH_ROWS} non-empty lines."
        raise ParseError(message, value=str(header_line), option="header_line")
    return lines.index(header_line)


def _count_known(values: list[str], known_keys: set[str]) -> int:
    return len({parse_heading(value).key for value in values} & known_keys)


def _has_data(values: list[str]) -> bool:
    """Return whether any value is an email address, a number or a numeric date."""
    return any(extract_emails(value) or (value[-1].isdigit() and value.lower() == value.upper()) for value in values)


def _get_data_width(head: list[list[str]]) -> int:
    """Return the typical number of values in a data row. The wider half is used, since titles hold dates too."""
    widths = sorted(len(values) for values in head if _has_data(values)) or [max(map(len, head))]
    return median_high(widths[len(widths) // 2 :])


def _detect_header(head: list[list[str]], known_keys: set[str]) -> int:
    """Return the index of the row that spans the data and has most known headers. Later rows win ties."""
    min_width = _MIN_HEADER_COVERAGE * _get_data_width(head)
    best_index, best_score, is_below_data = NO_HEADER, (False, 0), False
    for index, values in enumerate(head):
        known_count, is_wide = _count_known(values, known_keys), len(values) >= min_width
        # Such as a data row, or "Date, 2026-11-03" above the table. A header can have a year among its names.
        if any(map(extract_emails, values)) or (known_count < 3 and _has_data(values)):
            if is_wide and best_score >= (True, 2):
                break
            is_below_data |= is_wide
            continue
        score = (is_wide or known_count >= 3, known_count)
        if (score > best_score and known_count) if is_below_data else score >= best_score:
            best_index, best_score = index, score
    return best_index


def _detect_email_columns(columns: Columns, rows: list[list[Cell]], *, has_header: bool) -> None:
    """Find the email columns by content: a contact list often has no header, or one in another language."""
    width = len(columns.header)
    indexes = {index for row in rows for index, cell in enumerate(row[:width]) if extract_emails(get_text(cell))}
    # Of several named columns, one may hold the record owner's address.
    if indexes and not (has_header and len(indexes) > 1) and "email" not in columns.disabled_fields:
        columns.indexes.setdefault("email", sorted(indexes))


def _validate_rows(rows: Iterable[NumberedRow], width: int) -> Rows:
    """Pad short rows to `width`, and reject rows whose cells have shifted."""
    width_error, has_exact_row, padding = None, False, 0
    for count, (line, row) in enumerate(rows, 1):
        if count > limits.MAX_ROWS:
            raise ParseError(f"The file has more than {limits.MAX_ROWS:,} rows. Split it.")
        if len(row) == width:
            has_exact_row = True
        elif len(row) < width:
            padding += width - len(row)
            if padding > limits.MAX_CELLS:
                raise ParseError(f"The rows are over {limits.MAX_CELLS:,} cells short of the header.", line=line)
            row += [""] * (width - len(row))
        elif any(map(get_text, row[width:])):
            raise _make_width_error(line, row, width)
        else:
            width_error = width_error or _make_width_error(line, row, width)
        # A trailing delimiter on every row is harmless. On some rows only, it indicates shifted cells.
        if width_error and has_exact_row:
            raise width_error
        yield line, row


def _make_width_error(line: int, row: list[Cell], width: int) -> ParseError:
    message = f"has {len(row)} cells, but the header has {width}. Put quotes around values that contain the separator."
    return ParseError(message, line=line, value=" | ".join(map(get_text, row[:20])))
