"""The landing page. Showing it touches neither SQL nor Redis."""

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.views.decorators.csrf import csrf_exempt

from landing.access import user_agents
from landing.access.networks import get_client_network
from landing.campaigns.models import Campaign
from landing.core import clock
from landing.pages.phrases import render_error_page
from landing.rewards import segments, tokens
from landing.serving import cookies, visit_buffer
from landing.serving.assignment import assign_page
from landing.serving.cache import CachedCampaign, campaign_cache
from landing.serving.responses import PageResponse
from landing.serving.simulation import get_simulated_time
from landing.serving.submissions import submit_form


def serve_landing_page(request: HttpRequest, cached_campaign: CachedCampaign) -> HttpResponse:
    if request.method == "POST":
        return submit_form(request, cached_campaign.campaign)
    if request.method not in ("GET", "HEAD"):
        return HttpResponseNotAllowed(["GET", "HEAD", "POST"])
    meta, campaign = request.META, cached_campaign.campaign
    if user_agents.is_prefetch(meta):
        # Declined, so that the browser asks again if the visitor does come.
        visit_buffer.record_excluded_request(campaign.pk, "prefetch")
        return HttpResponse(status=503, headers={"Cache-Control": "no-store"})

    simulated = get_simulated_time(meta, campaign)
    now, kind = (clock.get_timestamp(), tokens.PERSON) if simulated is None else (simulated, tokens.SIMULATED)
    device, previous = user_agents.detect_device(meta), None
    if device == user_agents.CRAWLER or request.method == "HEAD":
        visit_buffer.record_excluded_request(campaign.pk, "crawler" if device == user_agents.CRAWLER else "head")
        device, kind = segments.DEVICES[0], tokens.CRAWLER
    elif campaign.use_cookies:
        previous = cookies.read_token(meta, campaign)

    query = meta.get("QUERY_STRING", "")
    source, tags = segments.classify_arrival(query, meta.get("HTTP_REFERER", ""), meta.get("HTTP_HOST", ""))
    visitor, network = tokens.generate_visitor_id(now), get_client_network(meta)
    page, token = assign_page(cached_campaign, previous, visitor, f"{device}/{source}", tags, kind, now, network)

    signed = token.sign()
    if page.redirect:
        response = page.redirect.build_response(query, "" if kind == tokens.CRAWLER else signed)
    else:
        template, headers = page.rendered
        response = PageResponse(template.render(query, signed), headers)
    if campaign.use_cookies and kind != tokens.CRAWLER:
        response["Set-Cookie"] = cookies.format_cookie(campaign, signed, request.path)
    return response


@csrf_exempt
def serve_uncached_campaign(request: HttpRequest, slug: str) -> HttpResponse:
    """Serve a slug that the middleware did not find in the cache."""
    if cached_campaign := campaign_cache.find_by_slug(slug):
        return serve_landing_page(request, cached_campaign)
    campaign = Campaign.objects.filter(slug__iexact=slug).first()
    if campaign is None or not campaign.was_published:
        raise Http404
    if request.method == "POST":  # A form that was open when the campaign ended still makes a lead.
        return submit_form(request, campaign)
    if campaign.slug != slug:
        return redirect_to_campaign(request, campaign.slug)
    return render_error_page("ended", request, campaign).to_response(410)


def redirect_to_campaign(request: HttpRequest, slug: str) -> HttpResponse:
    query = request.META.get("QUERY_STRING")
    return redirect(f"/{slug}/?{query}" if query else f"/{slug}/")


def append_slash(request: HttpRequest, slug: str) -> HttpResponse:
    campaign = Campaign.objects.filter(slug__iexact=slug).first()
    if campaign is None or not campaign.was_published:
        raise Http404
    return redirect_to_campaign(request, slug)


def redirect_to_demo(request: HttpRequest) -> HttpResponse:
    if campaign_cache.find_by_slug("whitepaper"):
        return redirect_to_campaign(request, "whitepaper")
    raise Http404
