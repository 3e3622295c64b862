import logging
from urllib.parse import urlsplit

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
lazy from pydantic import ValidationError

from landing.api.tracking import services
from landing.campaigns.models import Campaign, Revision
from landing.campaigns.models.external import normalize_page_url
from landing.leads import spam
from landing.rewards import tokens
lazy from landing.api.inputs import TrackedEvent

logger = logging.getLogger(__name__)


@csrf_exempt
@require_POST
@never_cache
def track_event(request: HttpRequest, slug: str) -> HttpResponse:
    origin = request.headers.get("Origin", "")
    campaign = Campaign.objects.filter(slug=slug, is_deleting=False).first()
    revisions = list(Revision.objects.filter(variant__campaign=campaign).exclude(url="").values_list("url", "external"))
    urls = [url for page_url, settings in revisions for url in (page_url, settings.get("thanks_url")) if url]
    if campaign is None or not _is_listed(origin, [*urls, *campaign.embed_origins.split()]):
        return _build_response("*", 403, problem=f"The campaign {slug} does not list this site.")
    try:
        event = TrackedEvent.model_validate_json(request.body)
    except ValidationError:
        return _build_response(origin, 400, problem="The body is not an event.")

    token = tokens.parse_token(event.token, campaign.pk)
    revision = token and Revision.objects.select_related("variant__campaign").filter(pk=token.revision).first()
    page_url = normalize_page_url(event.url) if _is_listed(origin, [event.url]) else ""
    try:
        if event.event == "view" and page_url in map(normalize_page_url, urls):
            services.record_tag_seen(campaign, page_url)
        if not token or not revision:
            return _build_response(origin, 200)
        if event.event == "submit":
            sender = spam.Sender.from_request(request.META, "")
            services.capture_lead(revision, token, event.email, event.answers, sender)
        elif event.event == "convert":
            services.record_conversion(revision, token, event.name)
        elif services.is_thank_you_url(revision, page_url):
            services.record_conversion(revision, token, "")
    except DatabaseError as error:
        logger.error("An event for campaign %s could not be stored: %s", campaign.pk, type(error).__name__)
        return _build_response(origin, 503, problem="The database is busy.")
    return _build_response(origin, 200, remember=campaign.use_cookies)


def _is_listed(origin: str, urls: list[str]) -> bool:
    """A site counts with or without "www."."""
    host = normalize_page_url(origin)
    return bool(host and urlsplit(origin).netloc) and any(
        normalize_page_url(url).partition("/")[0] == host for url in urls
    )


def _build_response(origin: str, status: int, **content: object) -> JsonResponse:
    return JsonResponse(content, status=status, headers={"Access-Control-Allow-Origin": origin})
