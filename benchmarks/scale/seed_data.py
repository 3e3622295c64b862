"""Fill an empty installation with a year of traffic and sales: the rows that the product itself would have written."""

import json
import random
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection

from benchmarks.scale import deals
from benchmarks.scale.sizes import ADMIN, LARGE, PASSWORD, Size
from harness.campaigns import make_campaign
from landing.campaigns.models import Campaign, Revision
from landing.leads.models import Download, Lead
from landing.operations.bootstrap import prepare_database
from landing.rewards import aggregates, periods, segments, tokens
from landing.rewards.models import ConversionStep, Reward
from landing.sales import summaries

YEAR = 365 * periods.DAY
CHUNK = 100_000  # visits in one transaction
SHARES = (0.6, 0.3, 0.1)  # of a campaign's traffic, by variant
HELD, DOWNLOADING = 0.01, 0.8  # of the leads
NAMES = ["Ann", "José", "Mei", "Olu", "Søren", "Priya", "Tomasz", "Zoë"]
CONSENT = "I agree to be contacted about this guide and related offers. (privacy policy: https://example.com/privacy)"
VISIT = "campaign_id, revision_id, visitor, at, action, segment, stage, bonus, probability, delay, "
VISIT += "reward_times, is_return, utm_source, utm_medium, utm_campaign"
REWARD = "campaign_id, action, visitor, kind, value, at, active, pending"


def seed_database(size: Size) -> None:
    random.seed(0)
    prepare_database()
    admin = User.objects.get(username=ADMIN)
    admin.set_password(PASSWORD)
    admin.save()
    campaigns = [Campaign.objects.get(slug=LARGE), *(make_campaign(slug, keys="abc") for slug in size.slugs[1:])]
    pages, traffic_weights = [], []
    for campaign in campaigns:
        for variant, share in zip(campaign.variants.all(), SHARES, strict=True):
            pages.append((campaign.pk, variant.revision, variant.revision.action, share))
            traffic_weights.append(share * (size.campaigns - 1 if campaign.slug == LARGE else 1))

    begin, gap, visits_a_lead = time.time() - YEAR - periods.HOUR, YEAR / size.visits, size.visits // size.leads
    for first in range(0, size.visits, CHUNK):
        numbers = range(first, min(first + CHUNK, size.visits))
        chunk = Chunk()
        shown, parts = (
            random.choices(pages, traffic_weights, k=len(numbers)),
            random.choices(segments.ALL, k=len(numbers)),
        )
        for number, page, segment in zip(numbers, shown, parts, strict=True):
            chunk.add_visit(*page, segment, begin + number * gap, None if number % visits_a_lead else number)
        chunk.insert_rows()
    import_sales()
    with connection.cursor() as cursor:  # On PostgreSQL, as autovacuum would have.
        cursor.execute("VACUUM ANALYZE" if connection.vendor == "postgresql" else "PRAGMA wal_checkpoint(TRUNCATE)")
    connection.close()


def import_sales() -> None:
    with TemporaryDirectory() as directory:
        deals.write_sales_file(file := Path(directory) / "seed.csv", 0)
        call_command("import_sales", file, stdout=StringIO())
    summaries.refresh_stale_summaries(wait=False)


class Chunk:
    def __init__(self) -> None:
        self.visits: list[tuple[Any, ...]] = []
        self.rewards: list[tuple[Any, ...]] = []
        self.leads: list[Lead] = []
        self.downloads: list[Download] = []

    def add_visit(
        self, campaign: int, revision: Revision, action: str, share: float, segment: str, at: float, person: int | None
    ) -> None:
        visitor, stage, delay = tokens.generate_visitor_id(at), 0, None
        if person is not None:
            wait = random.uniform(10, 300)
            lead = _build_lead(person, campaign_id=campaign, revision_id=revision.pk, visitor=visitor, segment=segment)
            lead.created_at = datetime.fromtimestamp(at + wait, UTC)
            self.leads.append(lead)
            if lead.status == Lead.Status.ACCEPTED:
                stage, delay = (
                    int(ConversionStep.DOWNLOADED if random.random() < DOWNLOADING else ConversionStep.SUBMITTED),
                    wait,
                )
            for kind in (Reward.SUBMIT, Reward.DOWNLOAD)[:stage]:
                self.rewards.append((campaign, action, visitor, kind, 0.0, at + wait, True, False))
            if stage == ConversionStep.DOWNLOADED:
                self.downloads.append(Download(lead=lead, at=lead.created_at))
        times = dict.fromkeys((Reward.SUBMIT, Reward.DOWNLOAD)[:stage], at + (delay or 0)) or None
        tags = (segment.partition("/")[2], "cpc", f"campaign {int(at) % 40}")
        row = (at, action, segment, stage, 0.0, share, delay, times, False, *tags)
        self.visits.append((campaign, revision.pk, visitor, *row))

    def insert_rows(self) -> None:
        with aggregates.update_aggregates({visit[0] for visit in self.visits}, urgent=True) as delta:
            _insert_rows(
                "rewards_visit", VISIT, [(*row[:10], row[10] and json.dumps(row[10]), *row[11:]) for row in self.visits]
            )
            _insert_rows("rewards_reward", REWARD, self.rewards)
            Lead.objects.bulk_create(self.leads)
            Download.objects.bulk_create(self.downloads)
            delta.add_visits((visit[0], *visit[3:]) for visit in self.visits)


def _build_lead(person: int, **fields: Any) -> Lead:
    company = person % 9973
    email = f"person{person}@company{company}.example.com"
    return Lead(
        email=email,
        normalized_email=email,
        answers={"name": random.choice(NAMES), "company": f"Company {company}", "phone": f"+44 20 {person:08}"},
        tags={"utm_source": "google", "utm_medium": "cpc", "gclid": f"{random.getrandbits(160):x}"},
        consent=CONSENT,
        status=Lead.Status.HELD if random.random() < HELD else Lead.Status.ACCEPTED,
        **fields,
    )


def _insert_rows(table: str, columns: str, rows: Sequence[tuple[Any, ...]]) -> None:
    """Many times faster than the ORM."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({','.join(['%s'] * len(rows[0]))})", rows)
