"""Double opt-in: a pending lead is accepted when the owner of its address confirms it."""

from django.db import transaction

from landing.core import clock
from landing.core.write_slots import acquire_write_slot
from landing.leads import services, signals
from landing.leads.models import Lead


@acquire_write_slot()
@transaction.atomic
def confirm_lead(lead_id: int, statement: str, user_agent: str) -> None:
    """Store the proof of consent, and accept the lead unless it is held. `statement` is the text that was confirmed."""
    lead = Lead.objects.select_for_update(no_key=True).filter(pk=lead_id).first()
    if lead is None or lead.confirmation:
        return
    lead.confirmation = {
        "confirmed_at": clock.get_datetime().isoformat(),
        "statement": statement,
        "consent": lead.consent,
        "user_agent": user_agent.replace("\0", "")[:500],
    }
    lead.save(update_fields=["confirmation"])
    if lead.status == Lead.Status.PENDING:
        services.accept_pending_lead(lead)
        for submission in lead.submissions.filter(is_applied=False, is_partial=False, hold_reason="").order_by("pk"):
            signals.repeated.send(Lead, lead=lead, submission=submission)
