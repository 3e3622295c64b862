"""A lead's external representation: in webhooks, the API and a person's export."""

from typing import Any

from landing.leads.models import Lead, Submission

RELATED_FIELDS = ("campaign", "revision__variant")  # what to pass to `select_related` when there are many


def serialize_lead(lead: Lead) -> dict[str, Any]:
    return {
        "id": lead.key,
        "campaign": lead.campaign.slug,
        "variant": lead.revision.variant.key,
        "revision": lead.revision.number,
        "combination": lead.combination,
        "options": lead.options,
        "email": lead.email,
        "answers": lead.answers,
        "tags": lead.tags,
        "source": lead.latest_source,
        "original_source": lead.original_source,
        "original_tags": lead.original_tags,
        "segment": lead.segment,
        "visitor": lead.visitor,
        "consent": lead.consent,
        "status": str(lead.status),
        "stage": str(lead.stage),
        "hold_reason": lead.hold_reason,
        "partial": lead.is_partial,
        "simulated": lead.is_simulated,
        "created_at": lead.created_at.isoformat(),
    }


def serialize_submission(submission: Submission) -> dict[str, Any]:
    return {
        "id": submission.key,
        "variant": submission.revision.variant.key,
        "revision": submission.revision.number,
        "email": submission.email,
        "answers": submission.answers,
        "source": submission.source,
        "tags": submission.tags,
        "visitor": submission.visitor,
        "consent": submission.consent,
        "applied": submission.is_applied,
        "partial": submission.is_partial,
        "hold_reason": submission.hold_reason,
        "created_at": submission.created_at.isoformat(),
    }
