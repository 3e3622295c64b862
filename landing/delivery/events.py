"""What a transport sends."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from django.conf import settings

from landing.leads.models import Lead, Submission


class EventType(StrEnum):
    CREATED = "lead.created"
    UPDATED = "lead.updated"
    TEST = "lead.test"


@dataclass(frozen=True)
class Event:
    type: EventType
    lead: Lead
    submission: Submission | None = None  # the repeat submission, for `UPDATED`
    pending_recipients: Sequence[str] = ()  # after a partial delivery; empty means all
    payload: Any = None  # from `services.queue_payload`

    @property
    def id(self) -> str:
        """The same on every attempt, so that a receiver can skip duplicates."""
        return f"msg_{self.submission.key}_updated" if self.submission else f"msg_{self.lead.key}"

    @property
    def timestamp(self) -> datetime:
        return (self.submission or self.lead).created_at

    @property
    def title(self) -> str:
        label = {EventType.CREATED: "New lead", EventType.UPDATED: "Updated lead", EventType.TEST: "Test lead"}
        return f"{label[self.type]} for {self.lead.campaign.name}: {self.lead.email}"

    @property
    def admin_url(self) -> str:
        return settings.SITE_URL + (self.lead.get_absolute_url() if self.lead.pk else "/admin/leads/lead/")

    @property
    def labelled_answers(self) -> list[tuple[str, str | bool]]:
        source = self.submission or self.lead
        labels = {field["name"]: field["label"] for field in source.revision.fields}
        return [(labels.get(name, name), answer) for name, answer in source.answers.items()]
