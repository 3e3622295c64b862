"""Sticky assignment by visitor id, with no cookie and no Redis call.

A visit reaches SQL about a second late. Until then this process caches its own assignments, and any other process
draws the same page from the same weights, because the draw is a hash of the id.
"""

from functools import lru_cache
from operator import attrgetter

from django.db import connections

from landing.core.signing import compute_digest
from landing.rewards import tokens, visit_tags
from landing.rewards.tokens import AssignmentToken
from landing.rewards.visits import VisitEvent
from landing.serving import visit_buffer
from landing.serving.assignment import assign_page
from landing.serving.cache import CachedCampaign, CachedPage, campaign_cache

MAX_RECENT_ASSIGNMENTS = 50_000  # several seconds of traffic at full speed, in about 20 MB

# Filters by visitor only, so that the query planner cannot prefer the campaign index.
_VISITS_QUERY = (
    "SELECT campaign_id, revision_id, action, visitor, segment, probability, at FROM rewards_visit WHERE visitor ="
)


def assign_by_visitor_id(
    cached_campaign: CachedCampaign, visitor: str, segment: str, tags: str, kind: str, now: float
) -> tuple[CachedPage, AssignmentToken]:
    if kind == tokens.CRAWLER:
        return assign_page(cached_campaign, None, visitor, segment, tags, kind, now)
    visits = _load_visits(cached_campaign.campaign.pk, visitor)
    if visits and visits[0].action not in cached_campaign.pages:
        campaign_cache.refresh()  # Another process may have loaded a new variant or baseline first.
        cached_campaign = campaign_cache.by_path.get(f"/{cached_campaign.campaign.slug}/", cached_campaign)
    visit = next((visit for visit in visits if cached_campaign.get_sticky_page(visit.action)), None)
    if visit is None:
        recent_assignment = _get_recent_assignment(cached_campaign.campaign.pk, visitor)
        if not recent_assignment or not cached_campaign.get_sticky_page(recent_assignment[0].action):
            recent_assignment[:] = [_draw_assignment(cached_campaign, visitor, len(visits), segment, tags, now)]
        visit = recent_assignment[0]
        visit_buffer.record_visit(visit)  # Resent on purpose: it may have been lost, and duplicates are skipped.
    original_tags = tags if visit.segment == segment else ""
    previous = AssignmentToken(
        visit.campaign, visit.revision, visit.action, visitor, visit.segment, kind, visit.at, original_tags
    )
    return assign_page(cached_campaign, previous, visitor, segment, tags, kind, now)


def _load_visits(campaign_id: int, visitor: str) -> list[VisitEvent]:
    """Return the visits, newest first. Uses the driver directly: Django's cursor is five times slower here."""
    database = connections["default"]
    if database.connection is None:
        database.ensure_connection()
    with database.wrap_database_errors:
        rows = database.connection.execute(f"{_VISITS_QUERY} {'?' if database.vendor == 'sqlite' else '%s'}", [visitor])
        visits = [VisitEvent(*row) for row in rows.fetchall() if row[0] == campaign_id]
    return sorted(visits, key=attrgetter("at"), reverse=True)


@lru_cache(maxsize=MAX_RECENT_ASSIGNMENTS)
def _get_recent_assignment(campaign_id: int, visitor: str) -> list[VisitEvent]:
    """Return a cached, mutable list that holds the visitor's latest assignment."""
    return []


def _draw_assignment(
    cached_campaign: CachedCampaign, visitor: str, draw_index: int, segment: str, tags: str, now: float
) -> VisitEvent:
    """Each `draw_index` gives an independent draw, so the logged probability also holds after a pause."""
    campaign = cached_campaign.campaign.pk
    page, probability = cached_campaign.draw_page(
        segment, int(compute_digest("draw", f"{campaign}~{visitor}~{draw_index}"), 16) / 2**128
    )
    reported_tags = visit_tags.select_tags(tags)
    return VisitEvent(
        campaign, page.revision.pk, page.action, visitor, segment, probability, now, draw_index > 0, reported_tags
    )
