"""The long jobs that the lead screens start."""

from tempfile import TemporaryFile
from typing import Any

from django.core.files import File
from django.utils import timezone

from landing.campaigns.models import Campaign
from landing.core.formatting import format_count
from landing.jobs.models import Job
from landing.jobs.registry import register_job
from landing.jobs.services import Progress
from landing.leads.export import LeadTable
from landing.leads.forms import LeadFilterForm
from landing.leads.models import Lead, StageName
from landing.leads.review import review_leads
from landing.leads.stages.rules import reapply_rules
from landing.leads.stages.services import map_stage_name


@register_job("leads.export")
def export_leads(progress: Progress, query: dict[str, Any], format: str) -> dict[str, str]:
    """Export the rows that the list showed."""
    selection = LeadFilterForm(query)
    leads = selection.filter_leads()
    name = f"{selection.campaign.slug if selection.campaign else 'all'}-leads-{timezone.localdate()}.{format}"
    record = Job.objects.filter(pk=progress.job.pk)
    while True:
        record.update(result={})
        table = LeadTable(leads, selection.campaign)
        with TemporaryFile() as file:
            table.write(format, file, progress)
            progress.job.file.save(name, File(file), save=False)
        # Erasing a person leaves a note in `result`. They may be in this file, so it is made again.
        if record.filter(result={}).update(file=progress.job.file.name):
            break
        progress.job.file.delete(save=False)

    summary = f"Exported {format_count(len(table.ids), 'lead')}. The file is yours alone, and is deleted after a day."
    if held_count := leads.filter(status=Lead.Status.HELD).count():
        summary += f"\nIt includes {format_count(held_count, 'lead')} held for review: see the column status."
    return {"summary": summary, "url": "/admin/leads/lead/", "link": "Back to the leads"}


@register_job("leads.review")
def review_matching_leads(progress: Progress, query: dict[str, Any], decision: str) -> dict[str, str]:
    summary = review_leads(decision, LeadFilterForm(query).filter_leads(), progress.job.owner_id, progress)
    return {"summary": summary, "url": "/admin/leads/lead/", "link": "Back to the leads"}


@register_job("leads.reapply_stage_rules")
def reapply_stage_rules(progress: Progress, campaign_id: int) -> dict[str, str]:
    change_count = sum(reapply_rules(campaign, progress) for campaign in Campaign.objects.filter(pk=campaign_id))
    return build_stage_result(change_count)


@register_job("leads.map_stage_names")
def map_stage_names(progress: Progress, changes: list[tuple[int, str]]) -> dict[str, str]:
    """`changes` holds pairs of a StageName's id and its new stage."""
    change_count = 0
    for index, (pk, stage) in enumerate(changes):
        progress(index, len(changes))
        change_count += map_stage_name(StageName.objects.get(pk=pk), stage)
    return build_stage_result(change_count)


def build_stage_result(change_count: int) -> dict[str, str]:
    summary = f"Changed the stage of {format_count(change_count, 'lead')}."
    return {"summary": summary, "url": "/admin/leads/lead/", "link": "Back to the leads"}
