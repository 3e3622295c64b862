"""Tables as XLSX. Text is stored as inline strings, which Excel never evaluates.

XlsxWriter makes the workbook with its headers. The rows are added to its sheets as XML, which is much faster.
"""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from html import escape
from itertools import chain, islice
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

lazy from xlsxwriter import Workbook
lazy from xlsxwriter.utility import xl_col_to_name

from landing.leads.spreadsheets import Batch, Column

MAX_SHEET_ROWS = 1_048_576  # Excel's limit, with the header
_EPOCH, _DAY = datetime.fromisoformat("1899-12-30"), timedelta(1)
_DATE_STYLE = 1  # the index of the template's only format
# XML cannot hold control characters, so XLSX writes them as _xHHHH_. Text of that form needs its underscore escaped.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[\da-fA-F]{4}_)")
_MAY_NEED_ESCAPING = re.compile(r"[&<>_\x00-\x08\x0b-\x1f\ufffe\uffff]")


def write_xlsx(header: Sequence[str], batches: Iterable[Batch], max_row_count: int, file: IO[bytes]) -> None:
    """Rows past Excel's limit go on in further sheets."""
    rows_per_sheet = MAX_SHEET_ROWS - 1
    template = _build_template(header, sheet_count=len(range(0, max_row_count or 1, rows_per_sheet)))
    rows = _render_rows(batches, rows_per_sheet)
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as workbook:
        for name in template.namelist():
            head, end_tag, tail = template.read(name).decode().partition("</sheetData>")
            with io.TextIOWrapper(workbook.open(name, "w", force_zip64=max_row_count > 100_000), "utf-8") as part:
                if end_tag:
                    last_cell = f"{xl_col_to_name(len(header) - 1)}{min(max_row_count, rows_per_sheet) + 1}"
                    head = re.sub('<dimension ref="[^"]*"', f'<dimension ref="A1:{last_cell}"', head)
                part.writelines(chain([head], islice(rows, rows_per_sheet if end_tag else 0), [end_tag, tail]))


def _build_template(header: Sequence[str], sheet_count: int) -> ZipFile:
    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        date_format = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        for number in range(1, sheet_count + 1):
            sheet = book.add_worksheet(f"Leads {number}")
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(header) - 1, 22)
            for index, name in enumerate(header):
                sheet.write_string(0, index, name, date_format)  # A format that no cell uses would be left out.
    return ZipFile(file)


def _render_rows(batches: Iterable[Batch], rows_per_sheet: int) -> Iterator[str]:
    offset = 0
    for batch in batches:
        numbers = [str((offset + index) % rows_per_sheet + 2) for index in range(len(batch[0]))]
        offset += len(numbers)
        columns = [_render_cells(column, xl_col_to_name(index), numbers) for index, column in enumerate(batch)]
        for number, *cells in zip(numbers, *filter(None, columns), strict=True):
            yield f'<row r="{number}">{"".join(cells)}</row>'


def _render_cells(column: Column, letters: str, numbers: list[str]) -> list[str]:
    """Return an empty list for a column with no text."""
    if isinstance(column[0], str):
        if not (all_text := "".join(column)):
            return []
        if _MAY_NEED_ESCAPING.search(all_text):
            column = [_CONTROL.sub(_escape_control, escape(text, quote=False)) for text in column]
        return [
            text and f'<c r="{letters}{number}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
            for number, text in zip(numbers, column, strict=True)
        ]
    style = 0
    if isinstance(column[0], datetime):
        style, column = _DATE_STYLE, [(at.replace(tzinfo=None) - _EPOCH) / _DAY for at in column]
    return [
        f'<c r="{letters}{number}" s="{style}"><v>{value}</v></c>'
        for number, value in zip(numbers, column, strict=True)
    ]


def _escape_control(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"
