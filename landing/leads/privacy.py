"""Export or erase one person's data, across all campaigns."""

import json
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, cast

from django.contrib.admin.models import LogEntry
from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.db.models import F, Q, QuerySet
from redis import RedisError

from landing.campaigns.models import Campaign
from landing.core import emails
from landing.jobs.models import Job
from landing.leads import erasure, serializers, signals
from landing.leads.models import Lead, Submission
from landing.rewards import visit_tags, visits
from landing.rewards.models import Reward, Visit

FILE_DELETED = "This job's file was deleted, because a person who may have been in it was erased. Please run it again."
DRAIN_SECONDS = 3


def parse_email_address(text: str) -> str:
    """Laxer than the form, since a sales file may have brought in an address that the form would refuse."""
    if not re.fullmatch(r".+@.+", text.strip()):
        raise ValueError("Please enter an email address.")
    return text.strip()


def get_leads_by_email(email: str) -> QuerySet[Lead]:
    """Migration 0004 numbered the leads that a stricter normalization made duplicates of another."""
    key = emails.normalize_email(email)
    keys = [key, *(f"{key} {number}" for number in range(2, 10))]
    return Lead.objects.filter(normalized_email__in=keys).order_by("created_at")


def collect_person_data(email: str) -> dict[str, Any]:
    """Return everything that is stored about `email`, as JSON-serializable values."""
    address, leads = (
        emails.normalize_email(email),
        get_leads_by_email(email).select_related(*serializers.RELATED_FIELDS),
    )
    visitors = _list_visitors(leads)
    # The reward index begins with the campaign, so the query must filter by it.
    rewards = Reward.objects.filter(campaign__in=Campaign.objects.values("pk"), visitor__in=visitors)
    valued_by_campaign = Reward.SUBMIT, Reward.DOWNLOAD
    data: dict[str, Any] = {
        "address": address,
        "leads": [
            serializers.serialize_lead(lead)
            | {
                "confirmation": lead.confirmation,
                "downloads": [download.at.isoformat() for download in lead.downloads.order_by("at")],
                "stage_history": list(lead.stage_changes.order_by("pk").values("stage", "source", "detail", "at")),
                "reported_stages": list(lead.reported_stages.values("source", "at", stage=F("name__label"))),
                "submissions": [
                    serializers.serialize_submission(submission) for submission in lead.submissions.order_by("pk")
                ],
            }
            for lead in leads
        ],
        "visits": _serialize_events(Visit.objects.filter(visitor__in=visitors), "segment", *visit_tags.NAMES),
        "rewards": _serialize_events(rewards.filter(kind__in=valued_by_campaign), "kind")
        + _serialize_events(rewards.exclude(kind__in=valued_by_campaign), "kind", "value"),
    }
    for _, part in signals.collecting.send(Lead, address=address):
        data.update(cast(dict[str, Any], part))
    return data


def export_person_json(email: str) -> str:
    return json.dumps(collect_person_data(email), cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)


def count_person_records(email: str) -> dict[str, int]:
    """How many records of each kind there are."""
    return {name: len(rows) for name, rows in collect_person_data(email).items() if rows and isinstance(rows, list)}


def _list_visitors(leads: Iterable[Lead]) -> set[str]:
    """Return the visitor ids of `leads`, and of the other browsers that sent their address."""
    submissions = Submission.objects.filter(lead__in=[lead.pk for lead in leads], is_applied=False)
    return {lead.visitor for lead in leads} | set(submissions.values_list("visitor", flat=True))


def _serialize_events(rows: QuerySet[Any], *fields: str) -> list[dict[str, Any]]:
    return [
        {"campaign": campaign, "at": datetime.fromtimestamp(at, UTC).isoformat()} | dict(zip(fields, rest, strict=True))
        for campaign, at, *rest in rows.order_by("at").values_list("campaign__slug", "at", *fields)
    ]


def erase_person(email: str) -> int:
    """Erase a person, and return how many leads they had. The anonymous counts stay as they are."""
    address = emails.normalize_email(email)
    _drain_visit_stream()
    log_entries = _find_log_entries(email)
    with transaction.atomic():
        leads = list(get_leads_by_email(email).select_for_update())
        erasure.anonymise_visitors(_list_visitors(leads), list(Campaign.objects.values_list("pk", flat=True)))
        erasure.delete_leads(leads, address)
        LogEntry.objects.filter(pk__in=log_entries).delete()
    _delete_job_files()
    erasure.truncate_write_ahead_log()
    return len(leads)


def _drain_visit_stream() -> None:
    """A visit that reached SQL after its visitor's id was replaced would keep the old id, and miss its rewards."""
    deadline = time.monotonic() + DRAIN_SECONDS
    with suppress(RedisError):
        while visits.drain_batch() and time.monotonic() < deadline:
            pass


def _find_log_entries(email: str) -> list[int]:
    """The entries of the admin's log that are about the person's leads, or that name their address."""
    leads = get_leads_by_email(email)
    condition = Q(
        content_type__app_label="leads", content_type__model="lead", object_id__in=[str(lead.pk) for lead in leads]
    )
    for spelling in {email.strip(), emails.normalize_email(email), *(lead.email for lead in leads)}:
        pattern = rf"(^|[^\w.+-]){re.escape(spelling)}(?![\w-]|\.\w)"  # not ann@ within joann@
        condition |= Q(object_repr__iregex=pattern) | Q(change_message__iregex=pattern)
    return list(LogEntry.objects.filter(condition).values_list("pk", flat=True))


def _delete_job_files() -> None:
    """Delete every job's file: a workbook cannot be searched quickly, and any job can be run again."""
    # First the exports under way, which see this note and start again, and then those that have stored their file.
    Job.objects.filter(state=Job.State.RUNNING).update(result={"summary": FILE_DELETED})
    for job in Job.objects.exclude(file=""):
        job.file.delete(save=False)
        Job.objects.filter(pk=job.pk).update(file="", result=job.result | {"summary": FILE_DELETED})
    # The arguments of lead jobs hold the search query.
    Job.objects.filter(kind__startswith="leads.").exclude(state__in=Job.UNFINISHED).update(arguments={})
