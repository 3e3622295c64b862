from typing import Any

from django.core.management.base import CommandParser

from landing.campaigns.commands import get_campaign_by_slug
from landing.core.formatting import format_count
from landing.leads.models import StageChange
from landing.leads.stages.services import report_stages
from landing.sales import parsers, stage_imports
from landing.sales.imports import Importer
from landing.sales.management.base import ImportCommand


class Command(ImportCommand):
    help = "Set leads' stages from a file with an email address or a lead id, a stage and optionally a date."
    kind = "stages"

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--campaign", help="change only the leads of the campaign with this slug")

    def import_file(self, importer: Importer, data: bytes, options: parsers.ParseOptions, arguments: Any) -> list[str]:
        slug = get_campaign_by_slug(arguments["campaign"]).slug if arguments["campaign"] else ""
        updates, notes = stage_imports.plan_stage_import(data, options, slug)
        if not importer.dry_run:
            notes.append(
                f"Changed the stage of {format_count(report_stages(updates, StageChange.Source.FILE), 'lead')}."
            )
        return notes + stage_imports.describe_unmapped_names(updates)
