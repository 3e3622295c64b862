"""The screens and commands that read the figures and the leads."""

import time
from datetime import UTC, datetime, timedelta
from statistics import median

import urllib3

from benchmarks.scale import deals
from benchmarks.scale.report import Report, format_duration
from benchmarks.scale.site import Site
from benchmarks.scale.sizes import ADMIN, LARGE, PASSWORD
from landing.campaigns.models import Campaign
from landing.leads.forms import CAMPAIGN, STATUS, VARIANT
from landing.leads.models import Lead
from landing.reports.campaign_report import build_campaign_report, serialize_report
from landing.rewards.models import Visit

RUN_COUNT = 7
TARGET_SECONDS = 0.3  # seconds


def measure_screens(site: Site, report: Report) -> None:
    campaign, headers = Campaign.objects.get(slug=LARGE), site.sign_in(ADMIN, PASSWORD)
    leads, today = "/admin/leads/lead/?", datetime.now(UTC).date()
    own = f"{leads}{CAMPAIGN}={campaign.pk}"
    paths = {
        "overview": "/admin/",
        "dashboard": f"/admin/dashboard/{campaign.pk}/",
        "campaigns": "/admin/campaigns/campaign/",
        "the large campaign's variants": f"/admin/campaigns/campaign/{campaign.pk}/change/",
        "sales": "/admin/sales/sale/",
        "status": "/admin/status/",
        "leads: all": leads,
        "leads: the last page": f"{leads}p=999999",
        "leads: the large campaign": own,
        "leads: held": f"{leads}{STATUS}=held",
        "leads: spam, of which there is none": f"{leads}{STATUS}=spam",
        "leads: a variant and a source": f"{own}&{VARIANT}={campaign.variants.all()[0].pk}&source=ads",
        "leads: a month": f"{own}&since={today - timedelta(90)}&until={today - timedelta(60)}",
        "leads: search for an address": f"{leads}q=person1240@",
        "leads: search for two common words": f"{leads}q=jose+company",
        "leads: search that finds nothing": f"{leads}q=nobody",
    }
    for name, path in paths.items():
        times, cpu_seconds = [], site.get_cpu_seconds("web")
        for _ in range(RUN_COUNT):
            start_time = time.perf_counter()
            assert urllib3.request("GET", site.url + path, headers=headers, redirect=False, timeout=60).status == 200
            times.append(time.perf_counter() - start_time)
        cpu_seconds = (site.get_cpu_seconds("web") - cpu_seconds) / RUN_COUNT
        details = f"first {format_duration(times[0])}; CPU {format_duration(cpu_seconds)}"
        report.add_duration(name, median(times), TARGET_SECONDS, details)


def measure_stats_command(site: Site, report: Report, state: str) -> None:
    wall, cpu_seconds = map(
        median, zip(*(site.time_command("stats", LARGE, "--json") for _ in range(RUN_COUNT)), strict=True)
    )
    report.add_duration(
        f"`stats --json`, the whole command, {state}",
        wall,
        TARGET_SECONDS,
        f"own CPU {format_duration(cpu_seconds)}",
    )


def measure_report_query(report: Report) -> None:
    campaign, times = Campaign.objects.get(slug=LARGE), []
    for _ in range(RUN_COUNT):
        start_time, cpu_seconds = time.perf_counter(), time.process_time()
        serialize_report(build_campaign_report(campaign))
        times.append((time.perf_counter() - start_time, time.process_time() - cpu_seconds))
    wall, cpu_seconds = map(median, zip(*times, strict=True))
    report.add_duration("the figures alone", wall, TARGET_SECONDS, f"CPU {format_duration(cpu_seconds)}")


def measure_long_commands(site: Site, report: Report) -> None:
    visits, large = Visit.objects.count(), Campaign.objects.get(slug=LARGE)
    # The check comes first: it fails the run if any of the traffic before it was counted wrongly.
    report.add_growth("`rebuild --check`", *site.time_command("rebuild", "--check"), visits)
    report.add_growth("`rebuild`", *site.time_command("rebuild"), visits)
    leads = large.leads.filter(status=Lead.Status.ACCEPTED).count()
    report.add_growth(
        "`export_leads`", *site.time_command("export_leads", LARGE, "--output", site.home / "leads.csv"), leads
    )
    replay = site.time_command("replay", LARGE, "--variant", large.variants.all()[0].key)
    report.add_growth("`replay --variant`", *replay, large.visits.count())
    sales = deals.write_sales_file(file := site.home / "sales.csv", 1)
    report.add_growth("`import_sales`", *site.time_command("import_sales", file), sales)
