"""Records and files in proportion to the seeded leads."""

import io
import random
import zipfile
from contextlib import redirect_stdout
from datetime import UTC, datetime, timedelta
from pathlib import Path

from auditlog.models import LogEntry
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType

from benchmarks.pages.campaigns import create_campaigns
from benchmarks.scale.sizes import LARGE
from harness.campaigns import make_destination
from landing.campaigns.models import Campaign
from landing.core import bulk
from landing.core.throttling import iterate_throttled_batches
from landing.delivery.models import Delivery
from landing.leads.models import Lead

LEADS_PER_ACTIVITY_ENTRY = 10
LEADS_PER_STAGE_ROW = 5
UTM_CAMPAIGN_COUNT, ASSET_COUNT = 40, 100


def create_records() -> None:
    """Add pages of every kind, a sent delivery for each lead, and an activity log."""
    random.seed(0)
    with redirect_stdout(io.StringIO()):
        create_campaigns()
    destination = make_destination(Campaign.objects.get(slug=LARGE), is_active=False)  # It must send nothing.
    fields = ("lead", "created_at", "due_at", "destination", "kind", "state", "outcome", "attempt_count")
    constants = (destination.pk, "webhook", Delivery.State.SENT.value, "200 OK", 1, "[]", "")
    leads = [row for rows in bulk.read_rows(Lead.objects.values_list("pk", "created_at"), 10_000) for row in rows]
    for batch in iterate_throttled_batches(leads, 5000):
        rows = [(pk, str(at), str(at), *constants) for pk, at in batch]
        bulk.insert_rows(Delivery, (*fields, "pending_recipients", "inbox_digest"), rows, "")
    entry = {"content_type": ContentType.objects.get_for_model(User), "action": LogEntry.Action.UPDATE}
    entry |= {"changes_text": "Reviewed leads", "additional_data": {"username": "admin", "details": ""}}
    LogEntry.objects.bulk_create((LogEntry(**entry) for _ in leads[::LEADS_PER_ACTIVITY_ENTRY]), 1000)


def write_stage_file(path: Path, number: int) -> Path:
    """Each `number` below LEADS_PER_STAGE_ROW gives other leads."""
    emails = list(Lead.objects.order_by("pk").values_list("email", flat=True))[number::LEADS_PER_STAGE_ROW]
    stages = random.choices(["qualified", "disqualified", "Demo booked"], k=len(emails))
    path.write_text("email,stage\n" + "".join(map("{},{}\n".format, emails, stages, strict=True)))
    return path


def write_spend_file(path: Path) -> Path:
    """A year of every UTM campaign of the seed."""
    days = [(datetime.now(UTC) - timedelta(offset)).date() for offset in range(1, 366)]
    rows = [f"{day},campaign {n},{random.uniform(5, 90):.2f},USD\n" for day in days for n in range(UTM_CAMPAIGN_COUNT)]
    path.write_text("date,utm_campaign,spend,currency\n" + "".join(rows))
    return path


def write_page_archive(path: Path) -> Path:
    """A page of 300 KB with ASSET_COUNT images of 100 KB."""
    blocks = [f'<section><img src="img/{n}.png"><p>{"Example text. " * 210}</p></section>' for n in range(ASSET_COUNT)]
    form = '<form><input type="email" name="email" required><button>Send</button></form>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("index.html", f"<!doctype html><title>Offer</title><body>{form}{''.join(blocks)}")
        for number in range(ASSET_COUNT):
            archive.writestr(f"img/{number}.png", random.randbytes(100_000))
    return path
