"""The base class of the commands that import a file."""

import sys
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from landing.core.commands import Command
from landing.sales import parsers
from landing.sales.imports import Importer


class ImportCommand(Command):
    kind: str  # a key of `parsers.SCHEMAS`

    def add_arguments(self, parser: CommandParser) -> None:
        field_names = parsers.SCHEMAS[self.kind].fields
        parser.add_argument("file", type=Path, metavar="FILE", help="CSV or XLSX; - for standard input")
        parser.add_argument("--dry-run", action="store_true", help="report, and change nothing")
        column_help = f"map a column; the fields are {', '.join(field_names)}"
        parser.add_argument("--column", action="append", default=[], metavar="FIELD=HEADER", help=column_help)
        parser.add_argument("--header-line", type=int, metavar="N", help="the header's line number (default: detected)")
        parser.add_argument("--date-order", choices=parsers.DATE_ORDERS, help="resolves a date such as 3/4/2026")
        parser.add_argument("--time-zone", default=settings.TIME_ZONE, help="of dates with none (default: %(default)s)")
        parser.add_argument("--encoding", help="of a CSV file that is not UTF-8, UTF-16 or Windows-1252")
        parser.add_argument("--sheet", help="of a workbook with several")
        if "currency" in field_names:
            parser.add_argument("--currency", default="USD", help="of amounts with none (default: %(default)s)")
            parser.add_argument("--decimal-mark", choices=parsers.DECIMAL_MARKS, metavar="MARK", help=". or ,")

    def handle(self, file: Path, column: list[str], dry_run: bool, **arguments: Any) -> None:
        if invalid := [pair for pair in column if "=" not in pair]:
            raise CommandError(f"--column takes FIELD=HEADER, such as date=Day, not {invalid[0]!r}.")
        columns = {name.strip(): header for name, _, header in (pair.partition("=") for pair in column)}
        values = {
            field.name: arguments[field.name] for field in fields(parsers.ParseOptions) if field.name in arguments
        }
        importer = Importer(file.name, dry_run)
        try:
            lines = self.import_file(
                importer, _read_file(file), parsers.ParseOptions(columns=columns, **values), arguments
            )
        except parsers.ParseError as error:
            raise CommandError(f"{error} Nothing was imported.") from error
        self.stdout.write("\n".join(lines))
        if arguments.get("json"):
            return
        if dry_run:
            self.stdout.write("Dry run: nothing was changed.")
        elif importer.import_id:
            self.stdout.write(f"To undo it: undo_import {importer.import_id}")

    def import_file(self, importer: Importer, data: bytes, options: parsers.ParseOptions, arguments: Any) -> list[str]:
        """Return the lines to print."""
        raise NotImplementedError


def _read_file(path: Path) -> bytes:
    """Read at most one byte more than `MAX_BYTES`, which is enough to reject the file."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            return file.read(parsers.MAX_BYTES + 1)
    except OSError as error:
        raise CommandError(f"Could not read {path}: {error.strerror}") from error
