"""The header, first rows and detected mapping of a file, for the mapping form."""

from dataclasses import dataclass
from itertools import islice
from typing import IO

from .cells import get_text
from .options import ParseOptions
from .schemas import SCHEMAS
from .tables import open_table
from .xlsx_reader import is_workbook

PREVIEW_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Preview:
    header: list[str]
    header_line: int | None
    rows: list[list[str]]  # each as wide as the header
    layout: str | None
    mapping: dict[str, str]
    missing_fields: list[str]
    sheet: str | None
    sheet_names: list[str]


def read_preview_bytes(file: IO[bytes]) -> bytes:
    """Read what `build_preview` needs: complete lines from the start of a CSV file, or a whole workbook."""
    data = file.read(PREVIEW_BYTES)
    if len(data) < PREVIEW_BYTES or is_workbook(data):
        return data + file.read()
    end = max(data.rfind(b"\n"), data.rfind(b"\r"))
    return data[: end + end % 2] if end > 0 else data  # An even length keeps UTF-16 valid.


def build_preview(data: bytes, options: ParseOptions, kind: str = "sales", row_count: int = 5) -> Preview:
    """Succeeds even if columns are missing or values are invalid."""
    table = open_table(data, SCHEMAS[kind], options, row_count)
    columns = table.columns
    return Preview(
        header=columns.header,
        header_line=table.header_line,
        rows=[[get_text(cell) for cell in row[: len(columns.header)]] for _, row in islice(table.rows, row_count)],
        layout=columns.layout.name,
        mapping=columns.mapping,
        missing_fields=columns.missing_fields,
        sheet=table.sheet,
        sheet_names=table.sheet_names,
    )
