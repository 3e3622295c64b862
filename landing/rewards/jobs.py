from landing.campaigns.models import Campaign
from landing.jobs.registry import register_job
from landing.jobs.services import Progress
from landing.rewards.rebuild import rebuild_aggregates


@register_job("rewards.rebuild")
def rebuild_campaign(progress: Progress, campaign_id: int) -> dict[str, str]:
    campaign = Campaign.objects.get(pk=campaign_id)
    total = campaign.visits.count()
    rebuild_aggregates(campaign, lambda visit_count: progress(visit_count, total))
    return {"summary": f"Counted {total:,} visits again."}
