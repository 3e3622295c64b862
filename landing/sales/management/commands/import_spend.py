from typing import Any

from django.core.management.base import CommandParser

from landing.campaigns.commands import get_campaign_by_slug
from landing.sales import parsers, spend
from landing.sales.imports import Importer
from landing.sales.management.base import ImportCommand


class Command(ImportCommand):
    help = "Import a campaign's ad spend. It replaces the spend stored for the same days and ad campaigns."
    kind = "spend"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("campaign", help="its slug")
        super().add_arguments(parser)
        parser.add_argument("--platform", default="", help=f"of all rows, such as {', '.join(spend.PLATFORMS)}")

    def import_file(self, importer: Importer, data: bytes, options: parsers.ParseOptions, arguments: Any) -> list[str]:
        campaign, file = get_campaign_by_slug(arguments["campaign"]), parsers.parse_spend(data, options)
        return spend.import_spend(campaign, file, arguments["platform"], dry_run=importer.dry_run)
