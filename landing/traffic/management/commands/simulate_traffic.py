import json
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from rich.console import Console
from rich.progress import Progress
from rich.table import Column, Table

from landing.campaigns.commands import get_campaign_by_slug
from landing.campaigns.models import Campaign
from landing.core import clock
from landing.core.commands import Command as BaseCommand
from landing.reports.analysis_cache import update_analysis_if_outdated
from landing.reports.campaign_report import build_campaign_report
from landing.reports.formatting import describe_element
from landing.traffic import demos, multivariate, populations, runner, three_winners
from landing.traffic.client import SimulationError
from landing.traffic.summary import format_summary, summarize_results

DEFAULT_VISITOR_COUNTS = {
    "steady": 6000,
    "three-winners": three_winners.DEFAULT_VISITOR_COUNT,
    "multivariate": multivariate.DEFAULT_VISITOR_COUNT,
}  # by default, for each scenario
HEADINGS = ("true rate", "measured rate", "visitors", "share", "leads", "weight")
SALES_HEADINGS = ("true last touch", "true extra sales")


class Command(BaseCommand):
    help = "Send simulated visitors through a demo campaign's real pages, forms and downloads."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--campaign", default="whitepaper", help="one that is no demo is copied first")
        parser.add_argument("--visitors", type=int, help="default: 6000 to 20000, by scenario")
        parser.add_argument("--url", default=settings.DIRECT_URL, help="the site (default: the running one)")
        parser.add_argument("--seed", type=int, help="fixes the visitors; the site still picks their variants")
        parser.add_argument(
            "--rates", nargs="+", default=[], metavar="[KEY=]RATE", help="true conversion rates, as 0.08 or 8%%"
        )
        parser.add_argument("--per-day", type=float, help="visitors in a simulated day")
        parser.add_argument("--fresh", action="store_true", help="work on a new copy, with nothing learned")
        parser.add_argument(
            "--scenario", choices=DEFAULT_VISITOR_COUNTS, default="steady", help="three-winners has sales too"
        )
        parser.add_argument("--goal", choices=["leads", "sales", "revenue"], help="for three-winners (default: sales)")
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(self, visitors: int | None, per_day: float | None, seed: int | None, **options: Any) -> None:
        size = DEFAULT_VISITOR_COUNTS[options["scenario"]] if visitors is None else visitors
        if not 1 <= size <= runner.MAX_VISITORS:
            raise CommandError(f"--visitors must be from 1 to {runner.MAX_VISITORS:,}.")
        if not (per_day is None or per_day >= size / runner.MAX_DAYS) or (seed or 0) < 0:
            raise CommandError(f"--per-day must fit the visitors in {runner.MAX_DAYS} days, and --seed be 0 or more.")
        try:
            campaign, population = _prepare_simulation(get_campaign_by_slug(options["campaign"]), size, seed, options)
            with Progress(console=Console(stderr=True)) as bar:
                task = bar.add_task(f"Visiting /{campaign.slug}/", total=size)
                results = runner.run_simulation(
                    campaign,
                    population,
                    options["url"],
                    per_day or population.per_day,
                    lambda n: bar.update(task, completed=n),
                )
        except SimulationError as error:
            raise CommandError(error) from error

        update_analysis_if_outdated(campaign, clock.get_timestamp())
        report = build_campaign_report(campaign)
        recommendation = report.recommendation
        summary = summarize_results(campaign, results)
        summary["recommendation"] = asdict(recommendation)
        if options["as_json"]:
            self.stdout.write(json.dumps(summary))
            return
        Console().print(_build_table(summary["variants"]))
        self.stdout.write(f"{format_summary(summary)}\n\n{recommendation.sentence}")
        for element in report.elements:
            self.stdout.write(f"{element.label}: {describe_element(element)}")
        self.stdout.write(f"See {settings.SITE_URL}/admin/dashboard/{campaign.pk}/")


def _prepare_simulation(
    original: Campaign, size: int, seed: int | None, options: dict[str, Any]
) -> tuple[Campaign, populations.Population]:
    if options["goal"] and options["scenario"] != "three-winners":
        raise CommandError("--goal needs visitors who buy. Add --scenario three-winners.")
    if options["scenario"] == "steady":
        demo = demos.create_demo(original) if options["fresh"] else demos.get_or_create_demo(original)
        return demo, populations.build_steady_population(runner.list_variant_keys(demo), options["rates"], size, seed)
    if options["rates"]:
        raise CommandError(f"The scenario {options['scenario']} has its own rates. Leave out --rates.")
    if options["scenario"] == "multivariate":
        return multivariate.create_demo(original), multivariate.build_population(size, seed)
    demo = three_winners.create_demo(original, options["goal"] or Campaign.Goal.SALES)
    return demo, three_winners.BuyerPopulation(demo, size, seed)


def _build_table(rows: list[dict[str, Any]]) -> Table:
    headings = HEADINGS + SALES_HEADINGS * bool(rows[0]["true_sales"])
    table = Table(Column("variant", overflow="fold"), *(Column(name, justify="right") for name in headings), box=None)
    for row in rows:
        cells = "{key} {true_ctr:.1%} {ctr:.1%} {visitors:,} {share:.0%} {leads:,} {weight:.0%}".format(**row).split()
        table.add_row(*cells, *(f"{rate:.2%}" for rate in row["true_sales"].values()))
    return table
