"""Classify a visit to a page that another site serves."""

from landing.access import user_agents
from landing.rewards import segments, tokens
from landing.serving import visit_buffer


def classify_visit(
    campaign_id: int, device: str, url: str, referrer: str, source: str | None = None
) -> tuple[str, str, str]:
    """Return the segment, the tags and the token kind. A crawler is recorded as an excluded request."""
    address, _, query = url.partition("#")[0].partition("?")
    # `extract_tags` expects a query string decoded as Latin-1, as WSGI provides it.
    query, referrer = (text.encode(errors="replace").decode("latin-1") for text in (query, referrer))
    classified_source, tags = segments.classify_arrival(query, referrer, address.partition("://")[2].partition("/")[0])
    source = source or classified_source
    if device == user_agents.CRAWLER:
        visit_buffer.record_excluded_request(campaign_id, "crawler")
        return f"{segments.DEVICES[0]}/{source}", tags, tokens.CRAWLER
    return f"{device}/{source}", tags, tokens.PERSON
