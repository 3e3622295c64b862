"""The `decide` endpoint."""

from functools import lru_cache

from django.conf import settings
from django.db.models.fields.files import FieldFile
from django.http import HttpResponse
from pydantic_core import to_json

from landing.access import user_agents
from landing.api import sticky_assignment, visit_context
from landing.api.authorization import KeyGrant, build_campaign_not_found_error
from landing.api.inputs import Context, DecisionRequest
from landing.api.responses import ApiError, build_raw_response
from landing.campaigns.models import Campaign
from landing.core import clock
from landing.pages.images import get_image_source
from landing.pages.keywords import fill_fallbacks
from landing.rewards import segments, tokens
from landing.serving.cache import CachedPage, campaign_cache

_NO_CONTEXT = Context.model_validate({})
_CONTENT_FIELDS = (
    *("eyebrow", "headline", "subheadline", "text", "image_alt", "accent", "background"),
    *("form_heading", "button", "thanks_headline", "thanks_text"),
)


def respond_with_decision(grant: KeyGrant, payload: DecisionRequest) -> HttpResponse:
    cached_campaign = campaign_cache.find_by_slug(payload.campaign)
    if cached_campaign is None or not grant.allows_campaign(cached_campaign.campaign.pk):
        inactive_campaign = Campaign.objects.filter(slug=payload.campaign).first()
        if inactive_campaign and grant.allows_campaign(inactive_campaign.pk):
            raise ApiError(409, "This campaign is not live, or has no live variant.")
        raise build_campaign_not_found_error()

    context = payload.context or _NO_CONTEXT
    url, referrer = context.url or "", context.referrer or ""
    classification = visit_context.classify_visit(
        cached_campaign.campaign.pk, _get_device(context), url, referrer, context.source
    )
    page, token = sticky_assignment.assign_by_visitor_id(
        cached_campaign, payload.visitor, *classification, clock.get_timestamp()
    )
    visitor_fields = {
        "visitor": token.visitor,
        "segment": token.segment,
        "counted": token.kind != tokens.CRAWLER,
        "token": token.sign(),
    }
    return build_raw_response(
        b"%b,%b" % (to_json(visitor_fields)[:-1], _serialize_page(page)[1:])
    )  # Merge two JSON objects.


def _get_device(context: Context) -> str:
    if context.user_agent is None:
        return context.device or segments.DEVICES[0]
    detected_device = user_agents.detect_device({"HTTP_USER_AGENT": context.user_agent})
    return detected_device if detected_device == user_agents.CRAWLER else context.device or detected_device


@lru_cache(maxsize=2000)
def _serialize_page(page: CachedPage) -> bytes:
    """Serialize the fields that all visitors of `page` share. A changed campaign gets new CachedPage objects."""
    revision = page.revision
    campaign = revision.variant.campaign
    content = {
        "name": revision.variant.name,
        **{name: fill_fallbacks(getattr(revision, name)) for name in _CONTENT_FIELDS},
        "fields": revision.fields,
        "url": revision.url or None,
        "image_url": _get_image_url(revision.image, revision.accent),
        "logo_url": _get_image_url(revision.logo, revision.accent),
        **{name: getattr(campaign, name) for name in ("consent_text", "consent_checkbox", "privacy_url")},
    }
    return to_json(
        {
            "campaign": campaign.slug,
            "variant": revision.variant.key,
            "revision": revision.number,
            "combination": revision.combination,
            "content": content,
        }
    )


def _get_image_url(image: FieldFile, accent: str) -> str | None:
    source = get_image_source(image.name, accent)
    return f"{settings.SITE_URL}{source.url}" if source else None
