"""Prints a workbook's cells as JSON lines. `xlsx_reader.py` runs this file as a subprocess.

calamine allocates the whole rectangle that a sheet's cells span, up to 3 GB for a file of two cells, and aborts the
process if it cannot. Here that ends only this process, at a memory limit that the caller sets.
"""

import io
import json
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

EXIT_TOO_LARGE = 3


def _serialize_cell(value: object) -> str | float:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else value
    return value.value if isinstance(value, CellError) else str(value)


def main(request: dict[str, Any]) -> None:
    """Prints the sheets' names; then, for each sheet that is read, its name and its rows in batches."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError, OSError):  # macOS has no such limit, and a container may have set a lower one.
        resource.setrlimit(resource.RLIMIT_AS, (request["memory"], request["memory"]))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    print(json.dumps([sheet.name for sheet in sheets]))
    if request["sheet"]:
        names = [sheet.name for sheet in sheets if sheet.name.strip().casefold() == request["sheet"].strip().casefold()]
    else:
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if len(names) > request["sheets"]:
        sys.exit(EXIT_TOO_LARGE)
    for name in names:
        try:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        except CalamineError as error:
            sys.exit(EXIT_TOO_LARGE if "limit exceeded" in str(error) else 1)
        if sheet.end is None:
            continue
        if (sheet.end[0] + 1) * (sheet.end[1] + 1) > request["cells"]:
            sys.exit(EXIT_TOO_LARGE)
        print(json.dumps(name))
        cells: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
        rows = (
            (line, [cell if isinstance(cell, str) else _serialize_cell(cell) for cell in row])
            for line, row in enumerate(cells, 1)
            if row.count("") < len(row)
        )
        selected_rows = islice(rows, request["rows"])
        while batch := list(islice(selected_rows, 500)):
            print(json.dumps(batch))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
