from typing import Any

from django.core.management.base import CommandParser

from landing.ads import google
from landing.campaigns.commands import get_campaign_by_slug
from landing.core.commands import Command as BaseCommand


class Command(BaseCommand):
    help = "Print a campaign's qualified leads and sales as Google Ads' conversion import file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("campaign", help="its slug")
        parser.add_argument("--format", choices=["google"], default="google")

    def handle(self, campaign: str, **options: Any) -> None:
        self.stdout.write(google.format_conversions(get_campaign_by_slug(campaign)), ending="")
