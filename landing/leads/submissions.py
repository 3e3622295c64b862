"""Store a valid form as a submission and a lead, in one transaction. The pages and the API both come here."""

from datetime import UTC, datetime, timedelta

from django.db import transaction

from landing.core import emails, prepared
from landing.core.signing import compute_digest
from landing.core.write_slots import acquire_write_slot
from landing.leads import corrections, services, signals, spam
from landing.leads.models import Lead, Submission
from landing.pages.forms import LeadForm
from landing.rewards import tokens, url_tags, visit_tags
from landing.rewards.services import hold_visit, schedule_aggregation
from landing.rewards.tokens import AssignmentToken
from landing.rewards.visits import VisitEvent, store_visits

DOUBLE_SUBMIT_WINDOW = timedelta(minutes=1)  # The same answers within this time, or from one page view, count once.


@acquire_write_slot()
@transaction.atomic
def submit_lead(
    form: LeadForm,
    token: AssignmentToken,
    consent: str,
    sender: spam.Sender | None,
    at: float,
    *,
    may_share_browser: bool = False,
) -> tuple[Submission, bool]:
    """Return the submission, and whether its lead is new.

    With no `sender` the caller is trusted, and nothing is held as spam. With `may_share_browser`, each further address
    from one visitor id is counted as a visitor of its own.
    """
    source, tags = token.latest_arrival
    submission = Submission(
        revision=form.revision,
        visitor=token.visitor,
        shown_at=token.shown_at,
        email=form.cleaned_data["email"],
        answers=form.answers,
        source=source,
        tags=url_tags.decode_tags(tags),
        consent=consent,
        is_partial=not form.is_last_step,
        requires_confirmation=form.campaign.double_opt_in and token.kind != tokens.SIMULATED,
        created_at=datetime.fromtimestamp(at, UTC),
    )
    normalized_email = emails.normalize_email(submission.email)
    visitor = token.visitor
    if may_share_browser and (own_leads := _list_own_leads(token)):
        corrections.correct_unfinished_lead(own_leads, submission.email, normalized_email)
        visitor = _derive_visitor_id(token.visitor, normalized_email)
    lead_fields = _build_lead_fields(submission, token) | {"visitor": visitor}
    lead, created = _insert_or_lock(Lead(campaign=form.campaign, normalized_email=normalized_email, **lead_fields))
    submission.lead, lead.campaign = lead, form.campaign
    earlier = [] if created else list(lead.submissions.filter(visitor=token.visitor).order_by("-pk")[:50])
    if earlier and (previous := _merge_with_previous(submission, earlier[0], sender)):
        return previous, False

    check = spam.SpamCheck()
    if sender:
        check = spam.check_submission(lead, token, sender, submission.created_at, is_repeat=not created)
    submission.hold_reason = check.hold_reason
    submission.is_conversion_pending = all(other.hold_reason or other.is_partial for other in earlier)
    is_owner = lead.visitor in (token.visitor, _derive_visitor_id(token.visitor, normalized_email))
    # Whoever got an address held does not own it: a clean submission takes the lead over.
    is_takeover = not created and lead.status == Lead.Status.HELD and not check.hold_reason
    submission.is_applied = is_owner or is_takeover
    prepared.insert_object(submission)

    if is_takeover and not is_owner:
        for name, value in lead_fields.items():
            setattr(lead, name, value)
        lead.save()
        lead.submissions.exclude(pk=submission.pk).update(is_applied=False)
    if created or is_takeover:
        _record_missing_visit(lead, token, at)
    if is_takeover:
        services.apply_submission(submission)
        services.release_lead(lead)
    elif created and check.hold_reason:
        lead.status, lead.hold_reason = Lead.Status.HELD, check.hold_reason
        lead.save(update_fields=["status", "hold_reason"])
        hold_visit(lead.shown_revision, lead.visitor, at)
        transaction.on_commit(schedule_aggregation)
    elif created:
        services.accept_lead(lead, is_fast_submit=check.is_fast_submit)
    elif not check.hold_reason:
        _process_repeat(submission)
    if check.flood is not None:
        services.hold_leads(check.flood, check.hold_reason)
    return submission, created


@transaction.atomic
def release_submission(submission: Submission) -> None:
    """Process a held repeat submission as if it had passed the spam check."""
    submission.lead = Lead.objects.select_for_update(no_key=True).get(pk=submission.lead_id)
    if Submission.objects.filter(pk=submission.pk).exclude(hold_reason="").update(hold_reason=""):
        submission.hold_reason = ""
        _process_repeat(submission)


def _insert_or_lock(lead: Lead) -> tuple[Lead, bool]:
    """Return `lead` and True, or else the campaign's stored lead with the same address, locked, and False."""
    while not prepared.insert_object(lead, "ON CONFLICT (normalized_email, campaign_id) DO NOTHING"):
        stored = Lead.objects.filter(campaign=lead.campaign_id, normalized_email=lead.normalized_email)
        if existing := stored.select_for_update(no_key=True).first():  # It may have been erased meanwhile.
            return existing, False
    return lead, True


def _process_repeat(submission: Submission) -> None:
    lead = submission.lead
    if submission.is_applied:
        services.apply_submission(submission)
    if lead.status not in services.UNHELD_STATUSES or submission.is_partial:
        return
    if submission.requires_confirmation:  # Also for a confirmed lead, who gets the file only through that mail.
        signals.confirmation_required.send(Lead, lead=lead, is_fast_submit=False)
    elif lead.status == Lead.Status.PENDING:  # Double opt-in was switched off meanwhile.
        services.accept_pending_lead(lead)
    if lead.status == Lead.Status.PENDING:
        return
    was_announced = lead.is_announced
    if not was_announced:
        services.announce_lead(lead)
    if was_announced or not submission.is_applied:
        signals.repeated.send(Lead, lead=lead, submission=submission)


def _merge_with_previous(submission: Submission, previous: Submission, sender: spam.Sender | None) -> Submission | None:
    """Return `previous` if `submission` is a double click on it, or the next step of its form."""
    if emails.normalize_email(previous.email) != submission.lead.normalized_email:
        return None  # The address has been corrected.
    previous.lead = submission.lead
    is_same_page_view = previous.shown_at == submission.shown_at
    if previous.is_partial and is_same_page_view and not previous.hold_reason:
        previous.answers, previous.is_partial = submission.answers, submission.is_partial
        previous.save(update_fields=["answers", "is_partial"])
        _process_repeat(previous)
        return previous
    is_recent = is_same_page_view or abs(submission.created_at - previous.created_at) < DOUBLE_SUBMIT_WINDOW
    may_clear_hold = previous.hold_reason and not (sender and sender.filled_honeypot)
    return previous if is_recent and previous.answers == submission.answers and not may_clear_hold else None


def _build_lead_fields(submission: Submission, token: AssignmentToken) -> dict[str, object]:
    names = ("revision", "email", "answers", "tags", "consent", "is_partial", "created_at")
    return {name: getattr(submission, name) for name in names} | {
        "combination": submission.revision.combination,
        "segment": token.segment,
        "original_tags": url_tags.decode_tags(token.tags),
        "latest_source": submission.source,
        "is_announced": not submission.is_partial,
        "is_simulated": token.kind == tokens.SIMULATED,
    }


def _list_own_leads(token: AssignmentToken) -> list[Lead]:
    # The campaign is compared in Python, so that the query planner uses the index of visitors.
    leads = prepared.select_objects(Lead, visitor=token.visitor)
    return [lead for lead in leads if lead.campaign_id == token.campaign]


def _derive_visitor_id(visitor: str, normalized_email: str) -> str:
    return compute_digest("shared-browser", f"{visitor} {normalized_email}")


def _record_missing_visit(lead: Lead, token: AssignmentToken, at: float) -> None:
    """Store the visit of a lead whose page view was not counted, so that the list and the report agree."""
    if lead.visitor != token.visitor or token.kind in (tokens.CRAWLER, tokens.BURST):
        tags = visit_tags.select_tags(token.tags)
        store_visits(
            [VisitEvent(token.campaign, token.revision, token.action, lead.visitor, token.segment, 1.0, at, tags=tags)]
        )
