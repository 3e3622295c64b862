"""Reads the rows of an XLSX file."""

import io
import json
import re
import subprocess
import sys
import zipfile
import zlib
from html import unescape

from . import limits, xlsx_dump
from .cells import Rows
from .currencies import find_currencies
from .exceptions import ParseError, quote_values

_CORRUPT_MESSAGE = "The file is not an XLSX workbook, or it is damaged. Export it again, as XLSX or CSV."
_TIMEOUT_SECONDS = 600
_MAX_STYLES_BYTES = 16 * 2**20  # Bytes of styles that are searched. Number formats come first, and take a few thousand.
_FORMAT = re.compile(r"<(?:\w{1,9}:)?numFmt ([^<>]{1,500})>")
# A currency in a number format is [$€-407], "EUR" or a bare sign.
_FORMAT_SYMBOL = re.compile(r'\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|([$€£¥₹])')


def is_workbook(data: bytes) -> bool:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise ParseError("The file is an old XLS workbook, or has a password. Save it as plain XLSX or CSV.")
    return data.startswith(b"PK\x03\x04")


def read_sheets(data: bytes, sheet_name: str | None, max_rows: int | None) -> tuple[list[str], dict[str, Rows]]:
    """Return all sheet names, and the rows of `sheet_name` or else of each visible, non-empty sheet."""
    first, *lines = _run_dump_process(data, sheet_name, max_rows).splitlines()
    names: list[str] = json.loads(first)
    batches: dict[str, list[bytes]] = {}
    for line in lines:
        if line.startswith(b'"'):
            current = batches[json.loads(line)] = []
        else:
            current.append(line)
    if sheet_name and not batches:
        raise ParseError(
            f"is not a sheet with data. The sheets are {quote_values(names)}.", value=sheet_name, option="sheet"
        )
    return names, {name: (row for batch in items for row in json.loads(batch)) for name, items in batches.items()}


def check_currency_formats(data: bytes, default_currency: str) -> None:
    """A cell that Excel displays as €5 stores only 5, which must not be read as dollars."""
    symbols = _find_format_symbols(data)
    if any(default_currency not in find_currencies(symbol) for symbol in symbols):
        message = (
            f"Cells are formatted as {quote_values(symbols)}, but the default currency is {default_currency}. "
            "Change it, add a currency column, or map the field currency to nothing to ignore the formats."
        )
        raise ParseError(message, option="currency")


def _find_format_symbols(data: bytes) -> list[str]:
    """Return the currency symbols in the workbook's number formats. calamine does not expose a cell's format."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open("xl/styles.xml") as member:
            styles = member.read(_MAX_STYLES_BYTES).decode(errors="replace")
    except KeyError:
        return []
    except zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, OSError, EOFError:
        raise ParseError(_CORRUPT_MESSAGE) from None
    used_format_ids = set(re.findall(r'numFmtId="(\d+)"', styles.partition("cellXfs")[2].partition("cellXfs")[0]))
    symbols: set[str] = set()
    for attributes in _FORMAT.findall(styles):
        items = dict(re.findall(r'(numFmtId|formatCode)="([^"]*)"', attributes))
        if items.get("numFmtId") in used_format_ids:
            symbols.update(
                "".join(parts).strip() for parts in _FORMAT_SYMBOL.findall(unescape(items.get("formatCode", "")))
            )
    return sorted(filter(find_currencies, symbols))


def _run_dump_process(data: bytes, sheet_name: str | None, max_rows: int | None) -> bytes:
    request = {
        "sheet": sheet_name and sheet_name[: limits.MAX_VALUE_LENGTH],
        "rows": max_rows,
        "cells": limits.MAX_CELLS,
        "sheets": limits.MAX_SHEETS,
        # Proportional to the declared size, which also stops an archive that understates it.
        "memory": 512 * 2**20 + 8 * _get_uncompressed_size(data),
    }
    command = [sys.executable, "-P", xlsx_dump.__file__, json.dumps(request)]
    try:
        process = subprocess.run(command, input=data, capture_output=True, timeout=_TIMEOUT_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise ParseError(f"The workbook took over {_TIMEOUT_SECONDS} seconds to open. Save it as CSV.") from None
    if process.returncode == xlsx_dump.EXIT_TOO_LARGE or process.returncode < 0:
        raise ParseError(
            f"The workbook spans too many cells (the limits are {limits.MAX_CELLS:,} a sheet and {limits.MAX_SHEETS} "
            "sheets). Delete stray cells far from the table, or save the sheet as CSV."
        )
    if process.returncode:
        raise ParseError(_CORRUPT_MESSAGE)
    return process.stdout


def _get_uncompressed_size(data: bytes) -> int:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
    except zipfile.BadZipFile, ValueError, NotImplementedError, OverflowError:
        raise ParseError(_CORRUPT_MESSAGE) from None
    if size > limits.MAX_UNCOMPRESSED_BYTES:
        raise ParseError(f"The workbook unpacks to over {limits.MAX_UNCOMPRESSED_BYTES // 2**20:,} MB. Save it as CSV.")
    return size
