import json
from collections import Counter
from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandError, CommandParser

from landing.campaigns.commands import get_campaign_by_slug
from landing.campaigns.models import Campaign
from landing.core import terminal
from landing.core.commands import Command as BaseCommand
from landing.reports import formatting
from landing.reports.replay import ReplayResult, replay_campaign
from learner import LEARNERS

HEADINGS = ("", "visitors", "did earn", "would earn", "95% interval", "change", "95% interval")


class Command(BaseCommand):
    help = "Estimate from a campaign's logged visits what a fixed variant or another learner would have earned."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("campaign", help="the campaign's address, such as whitepaper")
        target = parser.add_mutually_exclusive_group()
        target.add_argument("--policy", metavar="ID", help=f"one of: {', '.join(LEARNERS)}")
        target.add_argument("--variant", metavar="KEY", help="always showing this variant")
        parser.add_argument("--json", action="store_true")

    def handle(self, campaign: str, policy: str | None, variant: str | None, **options: Any) -> None:
        selected_campaign = get_campaign_by_slug(campaign)
        try:
            results = replay_campaign(selected_campaign, policy, variant)
        except ValueError as error:
            raise CommandError(error) from error
        as_json = {"campaign": selected_campaign.slug, "replays": [asdict(result) for result in results]}
        self.stdout.write(
            json.dumps(as_json, indent=2) if options["json"] else _format_results(selected_campaign, results)
        )


def _format_results(campaign: Campaign, results: list[ReplayResult]) -> str:
    baseline_counts = Counter(variant for variant, _ in {(result.variant, result.idea) for result in results})
    rows = []
    for result in results:
        earned, change = result.earned, result.change
        suffix = f" from revision {result.idea}" if baseline_counts[result.variant] > 1 else ""
        suffix += f", combination {result.combination}" * bool(result.combination)
        counts = [f"{number:,.0f}" for number in (result.visitors, result.logged, earned.value)]
        estimates = [
            f"{earned.low:,.0f} to {earned.high:,.0f}",
            formatting.format_signed(change.value),
            formatting.format_signed_interval(change),
        ]
        rows.append([result.policy or f"always {result.variant}{suffix}", *counts, *estimates])
    lines = [terminal.format_table(HEADINGS, rows), ""]
    lines.append(f"A lead earns {campaign.submit_reward:g}, and a download {campaign.download_reward:g} more.")
    if any(result.left_out for result in results):
        lines.append("A variant is replayed only over the visitors who arrived while it was live.")
    return "\n".join(lines)
