"""A visitor who goes back from a later step of a form to correct their address is still one lead."""

from collections.abc import Iterable
from contextlib import suppress
from difflib import SequenceMatcher

from django.db import IntegrityError, transaction

from landing.leads.models import Lead

MAX_CHANGED_CHARACTERS = 3  # removed and added; another person at a shared browser differs by more


def correct_unfinished_lead(own_leads: Iterable[Lead], email: str, normalized_email: str) -> None:
    """Give the address to the one of `own_leads` that has a typo of it, if that has not been delivered yet."""
    for lead in own_leads:
        if lead.is_partial and not lead.is_announced and _is_typo(lead.normalized_email, normalized_email):
            lead.email, lead.normalized_email = email, normalized_email
            with suppress(IntegrityError), transaction.atomic():  # The address may be another lead's.
                if Lead.objects.select_for_update(no_key=True).filter(pk=lead.pk, is_announced=False).first():
                    lead.save(update_fields=["email", "normalized_email", "search_text"])
            return


def _is_typo(first: str, second: str) -> bool:
    common_count = sum(block.size for block in SequenceMatcher(None, first, second, False).get_matching_blocks())
    return 0 < len(first) + len(second) - 2 * common_count <= MAX_CHANGED_CHARACTERS
