from datetime import date
from typing import Any

from django.core.management.base import CommandParser

from landing.sales import contacts, parsers
from landing.sales.imports import Importer
from landing.sales.management.base import ImportCommand


class Command(ImportCommand):
    help = "Import a list of known contacts, whose sales might have come without a landing page."
    kind = "contacts"

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        help_text = "for contacts without a date (default: now)"
        parser.add_argument("--known-since", type=date.fromisoformat, metavar="YYYY-MM-DD", help=help_text)

    def import_file(self, importer: Importer, data: bytes, options: parsers.ParseOptions, arguments: Any) -> list[str]:
        file = parsers.parse_contacts(data, options)
        known_since = contacts.get_default_known_since(arguments["known_since"], options.time_zone)
        return importer.import_contacts(file, known_since)
