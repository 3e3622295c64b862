from django.db.models import F

from landing.campaigns.models import Campaign
from landing.core.celery import periodic_task
from landing.jobs.models import Job
from landing.jobs.services import start_job
from landing.rewards.jobs import rebuild_campaign


@periodic_task(seconds=5)
def rebuild_changed_time_zones() -> None:
    """Rebuild the daily aggregates of each campaign whose time zone has changed."""
    for campaign in Campaign.objects.exclude(aggregate_version=None).exclude(
        time_zone=F("aggregate_version__time_zone")
    ):
        title = f"Count the days of {campaign.slug} in {campaign.time_zone}"
        if not Job.objects.filter(title=title, state__in=Job.UNFINISHED).exists():
            start_job(rebuild_campaign, title, campaign_id=campaign.pk)
