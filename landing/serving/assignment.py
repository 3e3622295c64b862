"""Assign a page to a visitor. The hosted pages, the script tag and the API all decide here."""

from landing.rewards import tokens, url_tags, visit_tags
from landing.rewards.tokens import AssignmentToken
from landing.rewards.visits import VisitEvent
from landing.serving import bursts, visit_buffer
from landing.serving.cache import CachedCampaign, CachedPage

RESEND_DELAY_SECONDS = 0.5  # The original event, which has the true probability, must reach the stream first.
MAX_TAGS_LENGTH = 3400  # of the original and the latest tags together, so that the token fits a cookie

_UNRECORDED_KINDS = (tokens.CRAWLER, tokens.BURST)


def assign_page(
    cached_campaign: CachedCampaign,
    previous: AssignmentToken | None,
    visitor: str,
    segment: str,
    tags: str,
    kind: str,
    now: float,
    network: str | None = None,
) -> tuple[CachedPage, AssignmentToken]:
    """Keep the variant of `previous` while it is live, or else draw one, and record the visit.

    The limit on new visitors applies only if `network` is given.
    """
    campaign, latest_source, latest_tags = cached_campaign.campaign.id, "", ""
    if previous:
        latest_source, latest_tags = _get_latest_arrival(previous, segment.partition("/")[2], tags)
        visitor, segment = previous.visitor, previous.segment
        tags = url_tags.truncate_tags(previous.tags, MAX_TAGS_LENGTH - len(latest_tags))
    is_new = previous is None or previous.kind == tokens.BURST
    if network and is_new and kind == tokens.PERSON and not bursts.admit_visitor(campaign, network, visitor, now):
        kind = tokens.BURST
        visit_buffer.record_excluded_request(campaign, "burst")
    page, probability = cached_campaign.get_sticky_page(previous.action) if previous else None, 1.0
    if page is None:
        page, probability = cached_campaign.draw_page(segment)
    is_return = previous is not None and page.action != previous.action
    # An unchanged assignment is resent, because its visit may have been erased or lost. Duplicates are skipped.
    is_due = previous is None or is_new or is_return or now > previous.shown_at + RESEND_DELAY_SECONDS
    if is_due and kind not in _UNRECORDED_KINDS:
        reported_tags = visit_tags.select_tags(tags)
        visit_buffer.record_visit(
            VisitEvent(
                campaign, page.revision_id, page.action, visitor, segment, probability, now, is_return, reported_tags
            )
        )
    return page, AssignmentToken(
        campaign, page.revision_id, page.action, visitor, segment, kind, now, tags, latest_source, latest_tags
    )


def _get_latest_arrival(previous: AssignmentToken, source: str, tags: str) -> tuple[str, str]:
    """Return the token's `latest_source` and `latest_tags`. A direct visit or a reload changes neither."""
    known_source, known_tags = previous.latest_arrival
    if source == "direct" or (source == known_source and tags in ("", known_tags)):
        return previous.latest_source, previous.latest_tags
    return source, tags
