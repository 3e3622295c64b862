"""Change a lead's status, answers and downloads, with the rewards and signals that follow."""

from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from landing.core.write_slots import acquire_write_slot
from landing.leads import signals, spam
from landing.leads.models import Lead, Submission
from landing.leads.stages import reviews, rules
from landing.rewards.models import Reward
from landing.rewards.services import grant_reward, hold_visit, revoke_rewards, schedule_aggregation

DOWNLOAD_DEDUPLICATION_WINDOW = timedelta(hours=1)  # Requests this close are ranges or retries of one download.
UNHELD_STATUSES = (Lead.Status.ACCEPTED, Lead.Status.PENDING)
PARTIAL_LEAD_TIMEOUT = timedelta(minutes=20)  # how long a partial lead's messages wait for the remaining steps


def accept_lead(lead: Lead, *, is_fast_submit: bool = False) -> None:
    """Under double opt-in, an unconfirmed lead becomes pending instead."""
    if lead.campaign.double_opt_in and not (lead.confirmation or lead.is_simulated):
        lead.status = Lead.Status.PENDING
        lead.save(update_fields=["status"])
        if not lead.is_partial:
            signals.confirmation_required.send(Lead, lead=lead, is_fast_submit=is_fast_submit)
        return
    grant_reward(lead.shown_revision, lead.visitor, Reward.SUBMIT, lead.created_at.timestamp())
    transaction.on_commit(schedule_aggregation)
    rules.apply_rules(lead)
    if lead.is_announced or not lead.is_partial:
        announce_lead(lead, is_fast_submit=is_fast_submit)


def accept_pending_lead(lead: Lead) -> None:
    lead.status = Lead.Status.ACCEPTED
    lead.save(update_fields=["status"])
    reviews.set_counted([lead], True)
    accept_lead(lead)


def announce_lead(lead: Lead, *, is_fast_submit: bool = False) -> None:
    if not lead.is_announced:
        lead.is_announced = True
        lead.save(update_fields=["is_announced"])
    signals.accepted.send(Lead, lead=lead, is_fast_submit=is_fast_submit)


def announce_abandoned_leads(now: datetime) -> None:
    """Send the partial leads whose remaining steps have not come within PARTIAL_LEAD_TIMEOUT."""
    due = Lead.objects.filter(
        is_announced=False, status=Lead.Status.ACCEPTED, created_at__lt=now - PARTIAL_LEAD_TIMEOUT
    )
    for pk in list(due.values_list("pk", flat=True)):
        with transaction.atomic():
            if lead := due.select_for_update(no_key=True).filter(pk=pk).first():
                announce_lead(lead)


def apply_submission(submission: Submission) -> None:
    """Update the lead with its owner's later submission. A field left empty keeps the earlier answer."""
    lead = submission.lead
    lead.answers |= {name: answer for name, answer in submission.answers.items() if answer != ""}
    lead.consent = submission.consent or lead.consent
    lead.is_partial = lead.is_partial and submission.is_partial
    if submission.source != "direct":
        lead.latest_source, lead.tags = submission.source, submission.tags
    lead.save(update_fields=["answers", "consent", "is_partial", "latest_source", "tags", "search_text"])
    rules.apply_rules(lead)


@transaction.atomic
def hold_leads(leads: QuerySet[Lead], reason: str) -> int:
    """Hold leads that had been accepted, and take back what they earned."""
    # Locked in one order, so that two submits of one flood neither hold a lead twice nor wait for each other.
    held = list(leads.filter(status__in=UNHELD_STATUSES).select_for_update(of=["self"], no_key=True).order_by("pk"))
    if not held:
        return 0
    Lead.objects.filter(pk__in=[lead.pk for lead in held]).update(status=Lead.Status.HELD, hold_reason=reason)
    for campaign in {lead.campaign_id for lead in held}:
        visitors = {lead.visitor for lead in held if lead.campaign_id == campaign}
        accepted = Lead.objects.filter(campaign=campaign, visitor__in=visitors, status=Lead.Status.ACCEPTED)
        revoke_rewards(campaign, visitors - set(accepted.values_list("visitor", flat=True)))
    reviews.set_counted(held, False)
    for lead in held:
        if lead.status == Lead.Status.PENDING:  # It has no reward to revoke.
            hold_visit(lead.shown_revision, lead.visitor, lead.created_at.timestamp())
    signals.withheld.send(Lead, leads=held)
    transaction.on_commit(schedule_aggregation)
    return len(held)


@transaction.atomic
def release_lead(lead: Lead) -> bool:
    """Accept a lead that was held or marked as spam, with all that it would have earned."""
    withheld = Lead.objects.filter(pk=lead.pk).exclude(status__in=UNHELD_STATUSES)
    # Of two concurrent releases, only one matches this update.
    if not withheld.update(status=Lead.Status.ACCEPTED, hold_reason=""):
        return False
    lead.status, lead.hold_reason = Lead.Status.ACCEPTED, ""
    spam.clear_spam_signals(lead)
    lead.submissions.filter(is_applied=True).update(hold_reason="")
    accept_lead(lead)
    reviews.set_counted([lead], lead.status == Lead.Status.ACCEPTED)
    if download := lead.downloads.order_by("at").first():
        grant_reward(lead.shown_revision, lead.visitor, Reward.DOWNLOAD, download.at.timestamp())
    return True


@transaction.atomic
def mark_as_spam(lead: Lead) -> bool:
    """Take a lead out of the figures and out of the queue for review. It is kept, and can still be released."""
    matching = Lead.objects.filter(pk=lead.pk)
    hold_leads(matching, "")
    return bool(matching.filter(status=Lead.Status.HELD).update(status=Lead.Status.SPAM))


def record_download(lead: Lead, at: float) -> None:
    now = datetime.fromtimestamp(at, UTC)
    recent = lead.downloads.filter(at__gt=now - DOWNLOAD_DEDUPLICATION_WINDOW)
    if recent.exists():
        return
    with acquire_write_slot(), transaction.atomic():
        # The lock serializes parallel range requests, and any release or hold.
        locked = Lead.objects.select_for_update().filter(pk=lead.pk).first()
        if locked and not recent.exists():
            lead.downloads.create(at=now)
            if locked.status == Lead.Status.ACCEPTED:
                grant_reward(lead.shown_revision, lead.visitor, Reward.DOWNLOAD, at)
                transaction.on_commit(schedule_aggregation)
