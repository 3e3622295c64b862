import json
from typing import Any

from django.core.management.base import CommandError, CommandParser

from landing.sales import parsers, services
from landing.sales.imports import Importer
from landing.sales.management.base import ImportCommand


class Command(ImportCommand):
    help = "Import a file of sales, and attribute each to its lead. A deal that was imported before is corrected."
    kind = "sales"

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--won", action="append", default=[], metavar="WORD", help="a status that means won")
        parser.add_argument("--amount-unit", choices=parsers.AMOUNT_UNITS, help="minor if 1200 means 12.00")
        parser.add_argument(
            "--ignore-column",
            action="append",
            default=[],
            dest="ignored_columns",
            metavar="HEADER",
            help="a column that only looks like a status, refund or cancellation",
        )
        parser.add_argument("--source", default="", help="the system whose ids these are (default: detected)")
        conflict_help = "for a deal that may be a stored one (default: stop and ask)"
        parser.add_argument("--on-conflict", choices=("update", "add"), default="", help=conflict_help)
        parser.add_argument("--json", action="store_true", help="print the totals as JSON")

    def import_file(self, importer: Importer, data: bytes, options: parsers.ParseOptions, arguments: Any) -> list[str]:
        try:
            source = arguments["source"] and services.clean_source(arguments["source"])
        except ValueError as error:
            raise CommandError(error) from error
        report = importer.import_sales(parsers.parse_sales(data, options), source, arguments["on_conflict"])
        if not arguments["json"]:
            return report.format_lines()
        for line in report.format_notes():
            self.stderr.write(line)
        return [json.dumps(report.to_json())]
