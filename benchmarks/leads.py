"""Time the list of leads, and the memory of an export, on a large campaign.

    LEADGEN_HOME=$(mktemp -d) python -m benchmarks.leads --leads 500000 list
    LEADGEN_HOME=$(mktemp -d) python -m benchmarks.leads --leads 1000000 csv xlsx

It fills the database that the environment names, so give it an empty one. A second run tops it up.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leadgen.settings")
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.db import connection, transaction  # noqa: E402
from django.test import Client  # noqa: E402

from landing.campaigns.models import Campaign, Revision  # noqa: E402
from landing.leads.models import Lead  # noqa: E402
from landing.leads.search import fold_text  # noqa: E402
from landing.rewards import segments  # noqa: E402

SLUG = "large"
BATCH = 5000  # Small, because Linux reports as a child's peak memory at least what its parent had.
START = datetime(2026, 1, 1, tzinfo=UTC)
CONSENT = "I agree to be contacted about this guide and related offers. (privacy policy: https://example.com/privacy)"
NAMES = ["Ann", "José", "Mei", "Olu", "Søren", "Priya", "Tomasz", "Zoë"]
COLUMNS = "key campaign_id revision_id visitor segment email normalized_email answers tags consent status hold_reason"
COLUMNS += " is_simulated is_partial created_at search_text original_tags latest_source is_announced"


def seed_leads(total: int) -> Campaign:
    call_command("migrate", verbosity=0)
    campaign, new = Campaign.objects.get_or_create(slug=SLUG, name="Large")
    fields = [{"name": name, "label": name, "kind": "text"} for name in ("email", "name", "company", "phone")]
    for key in "abc" if new else "":
        campaign.variants.create(key=key, name=key).add_revision(
            Revision(headline=key, fields=fields), reset_baseline=True
        )
    revisions = list(campaign.variants.values_list("revision", flat=True))
    names = COLUMNS.split()
    insert = f"INSERT INTO leads_lead ({', '.join(names)}) VALUES ({', '.join(['%s'] * len(names))})"
    for start in range(Lead.objects.count(), total, BATCH):
        rows = [build_row(campaign.pk, revisions, number) for number in range(start, min(start + BATCH, total))]
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(insert, rows)
    if connection.vendor == "postgresql":  # as autovacuum would soon
        connection.cursor().execute("VACUUM ANALYZE")
    return campaign


def build_address(number: int) -> str:
    return f"person{number}@company{number % 9973}.example.com"


def build_row(campaign: int, revisions: list[int | None], number: int) -> tuple[object, ...]:
    """One lead in a hundred is held."""
    email = build_address(number)
    answers = {"name": random.choice(NAMES), "company": f"Company {number % 9973}", "phone": f"+44 20 {number:08}"}
    tags = {"utm_source": "google", "utm_medium": "cpc", "gclid": f"{random.getrandbits(160):x}"}
    at = connection.ops.adapt_datetimefield_value(START + timedelta(seconds=30 * number))
    return (
        *(f"{number:024x}", campaign, random.choice(revisions), f"{number:024}", random.choice(segments.ALL)),
        *(email, email, json.dumps(answers), json.dumps(tags), CONSENT, "accepted" if number % 100 else "held", ""),
        *(False, False, at, fold_text(" ".join([email, *answers.values(), "google"]))),
        *(json.dumps(tags), "ads", True),
    )


def time_list(campaign: Campaign) -> None:
    client = Client(HTTP_HOST="localhost")
    user, _ = User.objects.get_or_create(username="benchmark", is_staff=True, is_superuser=True)
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    is_own = f"campaign__id__exact={campaign.pk}"
    variant = f"revision__variant__id__exact={campaign.variants.all()[0].pk}"
    queries = {
        "all campaigns": "",
        "one campaign": is_own,
        "the last page": "p=999999",
        "held": "status__exact=held",
        "spam (none)": "status__exact=spam",
        "variant and source": f"{is_own}&{variant}&source=ads",
        "one month": f"{is_own}&since=2026-02-01&until=2026-02-28",
        "search: one address": "q=person1234@",
        "search: a company, in one campaign": f"{is_own}&q=company4321.",
        "search: two common words": "q=jose+company",
        "search: no match": "q=nobody",
    }
    print("| list | median ms | of which CPU in this process |\n|---|---|---|")
    for name, query in queries.items():
        times = []
        for _ in range(5):
            began, cpu = time.perf_counter(), time.process_time()
            assert client.get(f"/admin/leads/lead/?{query}").status_code == 200
            times.append((time.perf_counter() - began, time.process_time() - cpu))
        wall, cpu = (1000 * statistics.median(each) for each in zip(*times, strict=True))
        print(f"| {name} | {wall:.0f} | {cpu:.0f} |", flush=True)


def time_export(format: str) -> None:
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory, f"leads.{format}")
        start_time = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", "leadgen", "export_leads", SLUG, "--held", "-o", file])
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        peak, cpu, size = usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime, file.stat().st_size / 2**20
        seconds = time.perf_counter() - start_time
        print(f"{format}: {seconds:.1f} s, {cpu:.0f} s of CPU, {peak:.0f} MB in a process, a file of {size:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--leads", type=int, default=500_000)
    parser.add_argument("parts", nargs="*", metavar="list|csv|xlsx")
    arguments = parser.parse_args()
    random.seed(0)
    campaign = seed_leads(arguments.leads)
    for part in arguments.parts:
        if part == "list":
            time_list(campaign)
        else:
            time_export(part)


if __name__ == "__main__":
    main()
