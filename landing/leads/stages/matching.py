"""Finds the leads that the rows of a file or an API request refer to."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from landing.campaigns.models import Campaign
from landing.core import prepared
from landing.core.emails import normalize_email
from landing.leads.models import Lead


class LeadReference(NamedTuple):
    key: str = ""  # the lead's id in other systems
    email: str = ""
    campaign: str = ""  # a slug


class LeadMatch(NamedTuple):
    lead_id: int
    campaign_id: int


def find_leads(references: Sequence[LeadReference]) -> list[list[LeadMatch]]:
    """Return, for each reference, the lead with its key, or else the leads with its address in any campaign."""
    slugs = dict(Campaign.objects.values_list("pk", "slug"))
    emails = [reference.email and normalize_email(reference.email) for reference in references]
    by_key = _load_matches("key", {reference.key for reference in references})
    by_email = _load_matches("normalized_email", set(emails))
    return [
        [
            match
            for match in by_key.get(reference.key) or by_email.get(email, [])
            if reference.campaign in ("", slugs.get(match.campaign_id))
        ]
        for reference, email in zip(references, emails, strict=True)
    ]


def _load_matches(field: str, values: set[str]) -> dict[str, list[LeadMatch]]:
    matches = defaultdict(list)
    lookup = {f"{field}__in": sorted(value for value in values if value and "\0" not in value)}
    for value, *ids in prepared.select_rows(Lead, (field, "pk", "campaign"), **lookup):
        matches[value].append(LeadMatch(*ids))
    return matches
