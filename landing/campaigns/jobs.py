"""Deleting a campaign: a job, in short transactions, so that other campaigns keep taking leads meanwhile."""

from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from landing.campaigns.exceptions import InvalidTransitionError
from landing.campaigns.models import Campaign, Variant
from landing.campaigns.services import lock_campaign
from landing.core.throttling import wait_for_other_writers
from landing.jobs.models import Job
from landing.jobs.registry import register_job
from landing.jobs.services import Progress, start_job

BATCH_SIZE = 1000  # rows in one transaction


def start_deletion(campaign: Campaign, owner: User) -> Job:
    if not campaign.is_deleting:  # Otherwise an earlier job failed, and this one finishes its work.
        with lock_campaign(campaign):
            if campaign.status == Campaign.Status.LIVE:
                raise InvalidTransitionError("A live campaign cannot be deleted. Archive it first.")
            campaign.status, campaign.is_deleting = Campaign.Status.ARCHIVED, True
            campaign.save(update_fields=["status", "is_deleting"])
    return start_job(delete_campaign, f"Delete {campaign.name}", owner, campaign_id=campaign.pk)


@register_job("campaigns.delete")
def delete_campaign(progress: Progress, campaign_id: int) -> dict[str, str]:
    querysets = _list_dependent_rows(campaign_id)
    deleted_count, total = 0, sum(rows.count() for rows in querysets)
    for rows in querysets:
        while batch := list(rows.values_list("pk", flat=True)[:BATCH_SIZE]):
            wait_for_other_writers()
            rows.model._base_manager.filter(pk__in=batch).delete()
            progress(deleted_count := deleted_count + len(batch), total)
    Campaign.objects.filter(pk=campaign_id).delete()
    return {
        "summary": "The campaign is deleted.",
        "url": reverse("admin:campaigns_campaign_changelist"),
        "link": "Back to the campaigns",
    }


def _list_dependent_rows(campaign_id: int) -> list[models.QuerySet[Any]]:
    """Return a queryset for each table that cascades from the campaign, except variants, which leads reference."""
    return [
        relation.field.model._base_manager.filter(**{relation.field.name: campaign_id}).order_by()
        for relation in Campaign._meta.get_fields(include_hidden=True)
        if isinstance(relation, models.ManyToOneRel)
        and relation.one_to_many
        and relation.on_delete is models.CASCADE
        and relation.related_model is not Variant
    ]
