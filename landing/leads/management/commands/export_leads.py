import io
import os
import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from landing.campaigns.commands import get_campaign_by_slug
from landing.core.commands import Command as Base
from landing.core.formatting import format_count
from landing.leads import export
from landing.leads.models import Lead


class Command(Base):
    help = "Print a campaign's accepted leads as CSV, oldest first, or write them to a CSV or XLSX file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("campaign", help="the campaign's address, such as whitepaper")
        parser.add_argument("--output", "-o", type=Path, metavar="FILE", help="write to this file instead")
        parser.add_argument("--format", choices=export.FORMATS, help="default: xlsx if FILE ends so, or else csv")
        parser.add_argument("--held", action="store_true", help="include the leads that are held for review")
        parser.add_argument("--spam", action="store_true", help="include the leads that were marked as spam")

    def handle(
        self, campaign: str, output: Path | None, format: str | None, held: bool, spam: bool, **options: Any
    ) -> None:
        format = format or ("xlsx" if output and output.suffix.lower() == ".xlsx" else "csv")
        if format == "xlsx" and not output:
            raise CommandError("XLSX cannot be printed. Name a file with --output.")
        campaign_row = get_campaign_by_slug(campaign)
        selected = {Lead.Status.ACCEPTED: True, Lead.Status.HELD: held, Lead.Status.SPAM: spam}
        table = export.LeadTable(
            campaign_row.leads.filter(status__in=[status for status in selected if selected[status]]), campaign_row
        )
        if output:
            self._write_file(table, format, output)
        else:
            self._print_csv(table)
        if not held and (held_count := campaign_row.leads.filter(status=Lead.Status.HELD).count()):
            self.stderr.write(
                f"Left out {format_count(held_count, 'lead')} held for review. Add --held to include them."
            )

    def _write_file(self, table: export.LeadTable, format: str, output: Path) -> None:
        try:
            output.touch(0o600)  # A new file is for its owner alone.
            with output.open("wb") as file:
                table.write(format, file, lambda done, total: None)
        except OSError as error:
            raise CommandError(f"Could not write {output}: {error.strerror}") from error

    def _print_csv(self, table: export.LeadTable) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")  # whatever the terminal's locale
        try:
            for part in table.iterate_csv():
                self.stdout.write(part.decode(), ending="")
            self.stdout.flush()
        except BrokenPipeError:  # The reader, such as `head`, has had enough. Python would flush again on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
