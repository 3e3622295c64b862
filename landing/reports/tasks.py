from django.utils import timezone

from landing.core import clock
from landing.core.celery import periodic_task
from landing.optimization.services import LARGE_LOCK_SECONDS, run_for_campaigns
from landing.sales.locks import is_locked
lazy from landing.reports import analysis_cache, sale_origins, weekly_mail

BUDGET_SECONDS = 1


@periodic_task(seconds=1)
def update_analyses() -> None:
    campaign_ids = analysis_cache.list_due_campaigns(clock.get_timestamp())
    run_for_campaigns(
        analysis_cache.update_analysis, campaign_ids, BUDGET_SECONDS, LARGE_LOCK_SECONDS, cooldown_factor=2
    )


@periodic_task(seconds=5)
def store_sale_origins() -> None:
    if not is_locked("import"):
        sale_origins.store_missing_origins()


@periodic_task(seconds=600)
def send_weekly_mails() -> None:
    weekly_mail.send_due_mails(timezone.localtime(clock.get_datetime()))
