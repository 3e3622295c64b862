"""Time every report on a campaign with a year of traffic.

    LEADGEN_HOME=$(mktemp -d) python -m benchmarks.reports --variants 100

It fills the database that the environment names, so give it an empty one. Reports read only aggregates, sales and the
visits of buyers, so those are all that it stores: the aggregates are those of 10 million visits.
"""

import argparse
import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leadgen.settings")
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.test import Client  # noqa: E402

from harness.campaigns import make_campaign  # noqa: E402
from harness.stack import is_redis_ready, wait_until  # noqa: E402
from landing.campaigns.models import Campaign  # noqa: E402
from landing.core import redis_store  # noqa: E402
from landing.leads.models import Lead  # noqa: E402
from landing.optimization.services import update_weights  # noqa: E402
from landing.optimization.variants import list_live_pages, list_variants  # noqa: E402
from landing.reports.analysis_cache import update_analysis, update_analysis_if_outdated  # noqa: E402
from landing.reports.campaign_report import build_campaign_report, serialize_report  # noqa: E402
from landing.reports.date_ranges import ALL_TIME  # noqa: E402
from landing.rewards import aggregates, periods, segments  # noqa: E402
from landing.rewards.bins import VISIT_FIELDS  # noqa: E402
from landing.rewards.models import Visit  # noqa: E402
from landing.sales.models import Sale  # noqa: E402
from leadgen.launcher import redis_server  # noqa: E402

SLUG = "large"
DAY_COUNT, ROWS_PER_DAY, VISITS_PER_ROW = 365, 2740, 10
CONVERSION_RATE, SALE_COUNT, UTM_CAMPAIGN_COUNT = 0.05, 25_000, 100
RUN_COUNT = 5


def create_campaign(variant_count: int) -> Campaign:
    random.seed(0)
    campaign = make_campaign(SLUG, keys=[f"v{index}" for index in range(variant_count)])
    revisions = {variant.revision.action: variant.revision for variant in campaign.variants.all()}
    actions, converted_rows, start = list(revisions), [], time.time() - DAY_COUNT * periods.DAY
    for day in range(DAY_COUNT):
        rows = []
        for index in range(ROWS_PER_DAY):
            at, segment = start + (day + index / ROWS_PER_DAY) * periods.DAY, random.choice(segments.ALL)
            stage = random.choice([1, 2, 2, 2]) if random.random() < CONVERSION_RATE else 0
            times, delay = dict.fromkeys(["submit", "download"][:stage], at) or None, 30.0 if stage else None
            tags = (segment.partition("/")[2], "cpc", f"campaign {random.randrange(UTM_CAMPAIGN_COUNT)}")
            rows.append(
                (at, random.choice(actions), segment, stage, 0.0, 1 / variant_count, delay, times, False, *tags)
            )
        with aggregates.update_aggregates({campaign.pk}, urgent=True) as delta:
            delta.add_visits([(campaign.pk, *row) for row in rows], sign=VISITS_PER_ROW)
        converted_rows += [row for row in rows if row[3]]

    visits = Visit.objects.bulk_create(
        Visit(
            campaign=campaign,
            revision=revisions[row[1]],
            visitor=f"{index:024x}",
            **dict(zip(VISIT_FIELDS[1:], row, strict=True)),
        )
        for index, row in enumerate(sorted(random.sample(converted_rows, SALE_COUNT)))
    )
    leads = Lead.objects.bulk_create(
        Lead(
            campaign=campaign,
            revision=visit.revision,
            visitor=visit.visitor,
            normalized_email=f"{visit.visitor}@example.com",
            created_at=datetime.fromtimestamp(visit.at, UTC),
        )
        for visit in visits
    )
    Sale.objects.bulk_create(
        Sale(
            campaign=campaign,
            lead=lead,
            person=lead.pk,
            action=visit.action,
            rule=Sale.Rule.EMAIL,
            source="crm",
            deal_id=str(lead.pk),
            status=Sale.Status.WON,
            units=1_000_000,
            currency="USD",
            day=lead.created_at.date(),
            touched_at=visit.at,
            **dict.fromkeys(["at", "until", "moment"], visit.at + 60),
        )
        for visit, lead in zip(visits, leads, strict=True)
    )
    return campaign


def print_duration(name: str, function: Callable[[], object], run_count: int = RUN_COUNT) -> None:
    durations = []
    for _ in range(run_count):
        wall_start, cpu_start = time.perf_counter(), time.process_time()
        function()
        durations.append((time.perf_counter() - wall_start, time.process_time() - cpu_start))
    wall_seconds, cpu_seconds = map(statistics.median, zip(*durations, strict=True))
    print(f"{name:56} {1000 * wall_seconds:7,.0f} ms, CPU {1000 * cpu_seconds:7,.0f} ms", flush=True)


def measure_reports(campaign: Campaign) -> None:
    client = Client(SERVER_NAME="127.0.0.1")
    user = User.objects.get_or_create(username="benchmark", is_staff=True, is_superuser=True)[0]
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")

    def fetch_page(path: str) -> None:
        assert client.get(path).status_code == 200

    results = f"/admin/dashboard/{campaign.pk}/"
    start = (datetime.now(UTC) - timedelta(180)).date()
    queries = (
        "",
        "?advanced=1",
        "?by=utm_campaign",
        "?by=day",
        f"?from={start}&by=utm_campaign",
        "?by=variant",
        "?range=30d",
        "?range=last-week&by=utm_campaign",
    )
    others = (f"{results}export.csv?by=day", "/admin/", "/admin/?range=all", campaign.get_absolute_url())
    for path in (*(results + query for query in queries), *others):
        print_duration(path, partial(fetch_page, path))
    print_duration("JSON, by source", lambda: serialize_report(build_campaign_report(campaign, ALL_TIME, "source")))


def measure_multivariate_weights() -> None:
    """Time the weights of 256 combinations after 20,000 visitors in 18 segments."""
    campaign = make_campaign(f"multivariate-{time.time_ns()}", keys=["page"])
    variant = campaign.variants.get()
    options = [{"key": "a"}, *({"key": key, "value": key} for key in "bcd")]
    ids = ("hero.headline", "hero.subheadline", "hero.eyebrow", "form.button")
    variant.revision.elements = [{"id": id, "label": id, "options": options} for id in ids]
    variant.add_revision(variant.revision, reset_baseline=True)
    actions, now = [page.action for page in list_live_pages(list_variants(campaign))], time.time()
    rows = []
    for index in range(20_000):
        at, stage = now - (1 - index / 20_000) * 60 * periods.DAY, int(random.random() < CONVERSION_RATE)
        action, segment, times = random.choice(actions), random.choice(segments.ALL), {"submit": at} if stage else None
        rows.append((at, action, segment, stage, 0.0, 1 / 256, 30.0 if stage else None, times, False, "", "", ""))
    with aggregates.update_aggregates({campaign.pk}, urgent=True) as delta:
        delta.add_visits((campaign.pk, *row) for row in rows)
    print_duration("weights of 256 combinations", lambda: update_weights(campaign, time.time()))
    redis = redis_store.get_client()
    histogram_bytes = redis.memory_usage(redis_store.get_histograms_key(campaign.pk), samples=0)
    print(f"Redis: histograms {histogram_bytes:,} bytes, weights {redis.hstrlen(redis_store.WEIGHTS, campaign.pk):,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, default=100)
    with subprocess.Popen(redis_server.build_command(), stdout=subprocess.DEVNULL) as redis_process:
        try:
            wait_until(lambda: is_redis_ready(redis_store.get_client()))
            call_command("migrate", verbosity=0)
            if not (campaign := Campaign.objects.filter(slug=SLUG).first()):
                campaign = create_campaign(parser.parse_args().variants)
                print_duration("analysis, in a worker", lambda: update_analysis(campaign, time.time()), 1)
                print_duration("weights, in a worker", lambda: update_weights(campaign, time.time()), 1)
            update_analysis_if_outdated(campaign, time.time())
            measure_reports(campaign)
            measure_multivariate_weights()
        finally:
            redis_process.terminate()


if __name__ == "__main__":
    main()
