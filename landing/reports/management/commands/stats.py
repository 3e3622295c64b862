import json
from dataclasses import astuple
from typing import Any

from django.core.management.base import CommandError, CommandParser

from landing.campaigns.commands import get_campaign_by_slug
from landing.core import clock, terminal
from landing.core.commands import Command as BaseCommand
from landing.reports import columns, dimensions, formatting, sales_measures
from landing.reports.analysis_cache import update_analysis_if_outdated
from landing.reports.campaign_report import build_campaign_report, format_report_csv, serialize_report
from landing.reports.date_ranges import PRESETS, DateRange, resolve_date_range
from landing.reports.results import CampaignReport, Metrics, SalesFigures


class Command(BaseCommand):
    help = "Print a campaign's recommendation and results, for a date range and by a dimension."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("campaign", help="the campaign's address, such as whitepaper")
        parser.add_argument("--from", dest="start", default="", metavar="DATE", help="the first day, as 2027-01-31")
        parser.add_argument("--to", dest="end", default="", metavar="DATE", help="the last day (default: today)")
        parser.add_argument("--range", choices=PRESETS, default="all", help="in place of --from and --to")
        parser.add_argument("--by", choices=dimensions.DIMENSIONS, help="add a breakdown")
        output_format = parser.add_mutually_exclusive_group()
        output_format.add_argument("--json", action="store_true", help="print every figure as JSON")
        output_format.add_argument("--csv", action="store_true", help="print the breakdown as CSV")

    def handle(self, start: str, end: str, by: str | None, **options: Any) -> None:
        campaign = get_campaign_by_slug(options["campaign"])
        try:
            date_range = resolve_date_range(campaign.zone, start, end, options["range"])
        except ValueError as error:
            raise CommandError(error) from error
        if options["csv"]:
            self.stdout.write(format_report_csv(build_campaign_report(campaign, date_range, by)), ending="")
            return
        update_analysis_if_outdated(campaign, clock.get_timestamp())
        report = build_campaign_report(campaign, date_range, by)
        if options["json"]:
            self.stdout.write(json.dumps(serialize_report(report), indent=2))
        else:
            self.stdout.write(_format_report(report, date_range))


def _format_report(report: CampaignReport, date_range: DateRange) -> str:
    sections = [report.recommendation.sentence, _format_comparison(report), *_format_elements(report)]
    sections.append(f"{date_range} ({report.time_zone})")
    variants: list[tuple[str, Metrics]] = [
        (variant.key if variant.status == "live" else f"{variant.key} ({variant.status})", variant)
        for variant in report.variants
    ]
    sections.append(_format_metrics(report, "variant", variants))
    if report.by and report.breakdown is not None:
        sections.append(_format_metrics(report, report.by, [(row.label, row) for row in report.breakdown]))

    gained = formatting.format_signed(report.leads_gained.value)
    interval = formatting.format_signed_interval(report.leads_gained)
    notes = [f"Estimated leads gained over an even split, for all time: {gained} ({interval})."]
    if report.returning_visitors:
        notes.append(formatting.describe_returning_visitors(report.returning_visitors))
    notes += dict.fromkeys([report.weights.explanation, *formatting.build_notices(report).values()])
    if report.not_counted:
        notes.append(f"Not counted: {', '.join(f'{count:,} {name}' for name, count in report.not_counted.items())}.")
    sections.append("\n".join(notes))
    return "\n\n".join(sections + (_format_sales(report, report.sales) if report.sales else []))


def _format_comparison(report: CampaignReport) -> str:
    unit = report.recommendation.unit
    rows = [
        [
            variant.key,
            formatting.format_comparable_rate(variant.comparable_rate.value, unit)
            if variant.comparable_rate
            else formatting.UNKNOWN,
            formatting.format_probability(variant.chance_best),
            formatting.format_share(variant.weight),
        ]
        for variant in report.variants
    ]
    rate_label = f"like for like: {formatting.get_comparable_rate_label(unit).lower()}"
    return terminal.format_table(["variant", rate_label, "chance to be best", "weight"], rows)


def _format_elements(report: CampaignReport) -> list[str]:
    sections = []
    for element in report.elements:
        rows = [
            [
                f"{option.key.upper()}: {option.label}",
                "{} ({} to {})".format(*map(formatting.format_lift, astuple(option.lift))),
                formatting.format_probability(option.chance_best),
            ]
            for option in element.options
        ]
        table = terminal.format_table([f"{element.variant}: {element.label}", "lift", "chance to be best"], rows)
        sections.append(f"{table}\n{formatting.describe_element(element)}")
    unit = report.recommendation.unit
    return sections + [
        f"Best combination: {page.name}, at {formatting.format_comparable_rate(page.comparable_rate.value, unit)}."
        for page in report.best_combinations
    ]


def _format_metrics(report: CampaignReport, dimension: str, rows: list[tuple[str, Metrics]]) -> str:
    selected = columns.select_columns(
        report.totals, report.previous, has_sales_goal=report.goal in ("sales", "revenue")
    )
    rows = [*rows, ("all", report.totals), *([("previous period", report.previous)] if report.previous else [])]
    lines = [
        [
            label,
            *(f"{cell.text} ({cell.interval})" if cell.interval else cell.text for cell in cells),
        ]
        for label, row in rows
        if (cells := columns.build_cells(selected, row, None))
    ]
    return terminal.format_table([dimension, *(column.title for column in selected)], lines)


def _format_sales(report: CampaignReport, sales: SalesFigures) -> list[str]:
    measures = sales_measures.build_measures(sales, report.variants)
    cells = {(row.key, measure.field): f"{row.value} ({row.interval})" for measure in measures for row in measure.rows}
    rows = [
        [key, *(cells.get((key, measure.field), formatting.UNKNOWN) for measure in measures)]
        for key in dict.fromkeys(key for key, _ in cells)
    ]
    headings = [f"per {sales_measures.PER_VISITORS:,} visitors", *(measure.title.lower() for measure in measures)]
    sentences = [
        sales.disagreement,
        sales.verdict.sentence if report.goal not in ("sales", "revenue") else None,
        f"Still expected: {formatting.describe_expected_sales(sales)}.",
        *sales.assumptions,
    ]
    return [terminal.format_table(headings, rows), "\n".join(filter(None, sentences))]
