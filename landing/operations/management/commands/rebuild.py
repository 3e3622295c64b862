from typing import Any

from django.core.management.base import CommandError, CommandParser

from landing.campaigns.commands import get_campaign_by_slug
from landing.campaigns.models import Campaign
from landing.core.commands import Command as Base
from landing.operations.consistency import check_aggregates
from landing.rewards import rebuild


class Command(Base):
    help = "Recompute the histograms from the visits in SQL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("campaign", nargs="?", help="one campaign's slug (default: all)")
        parser.add_argument("--check", action="store_true", help="change nothing, and exit 1 on a difference")

    def handle(self, campaign: str | None, check: bool, **options: Any) -> None:
        selected = get_campaign_by_slug(campaign) if campaign else None
        if check:
            self._check_campaigns(selected)
        else:
            for each, row_count in rebuild.rebuild_aggregates(selected).items():
                self.stdout.write(f"{each.slug}: rebuilt, {row_count} bins corrected in SQL")

    def _check_campaigns(self, selected: Campaign | None) -> None:
        missing, has_difference = rebuild.compute_missing_counts(selected), False
        for campaign in [selected] if selected else Campaign.objects.order_by("slug"):
            if found := check_aggregates(campaign, missing):
                has_difference = True
                self.stdout.write(f"{campaign.slug}: {found.sql} bins differ in SQL, and {found.redis} in Redis")
            else:
                self.stdout.write(f"{campaign.slug}: the histograms equal the visits")
        if has_difference:
            raise CommandError("The histograms differ from the visits. Run rebuild to correct them.")
