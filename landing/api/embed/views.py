"""What the script tag calls. The form, the submit and the thank-you page are the hosted ones."""

from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from landing.access import user_agents
from landing.access.networks import get_client_network
from landing.api import visit_context
from landing.api.embed.framing import adapt_for_frame, get_embed_origins
from landing.api.limits import MAX_URL
from landing.campaigns.models import Campaign
from landing.core import clock
from landing.pages import rendering
from landing.pages.keywords import fill_fallbacks
from landing.rewards import tokens
from landing.serving import submissions, thank_you
from landing.serving.assignment import assign_page
from landing.serving.cache import campaign_cache

MAX_FRAME_QUERY = 1500  # characters of the host page's query that fill keywords and fields


@require_safe
@cache_control(public=True, max_age=3600)
def serve_script(request: HttpRequest, template: str = "api/embed.js") -> HttpResponse:
    response = render(request, template, content_type="text/javascript; charset=utf-8")
    response["Cross-Origin-Resource-Policy"] = "cross-origin"
    return response


@csrf_exempt
@require_POST  # because a browser then always says which site is asking
@never_cache
def assign_variant(request: HttpRequest, slug: str) -> HttpResponse:
    origin, cached_campaign = request.headers.get("Origin", ""), campaign_cache.find_by_slug(slug)
    if cached_campaign is None or origin not in get_embed_origins(cached_campaign.campaign):
        problem = f"The campaign {slug} is not live, or its settings do not list this site."
        return JsonResponse({"problem": problem}, status=403, headers={"Access-Control-Allow-Origin": "*"})
    campaign, now = cached_campaign.campaign, clock.get_timestamp()
    url, referrer, stored = (request.POST.get(name, "")[:MAX_URL] for name in ("url", "referrer", "ticket"))
    segment, tags, kind = visit_context.classify_visit(
        campaign.pk, user_agents.detect_device(request.META), url, referrer
    )
    keep = campaign.use_cookies and kind == tokens.PERSON
    previous = tokens.parse_token(stored, campaign.pk) if keep else None
    previous = previous if previous and previous.kind in (kind, tokens.BURST) else None
    page, token = assign_page(
        cached_campaign,
        previous,
        tokens.generate_visitor_id(now),
        segment,
        tags,
        kind,
        now,
        get_client_network(request.META),
    )
    frame_query = urlencode({"ticket": token.sign(), "query": url.partition("?")[2][:MAX_FRAME_QUERY]})
    answer = {
        "frame": f"/embed/{slug}/?{frame_query}",
        "keep": token.sign() if keep else None,
        "title": fill_fallbacks(campaign.title or page.revision.headline),
        "variant": page.revision.variant.key,
        "visitor": token.visitor,
    }
    return JsonResponse(answer, headers={"Access-Control-Allow-Origin": origin})


@csrf_exempt
@xframe_options_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def serve_form(request: HttpRequest, slug: str) -> HttpResponse:
    """Showing it counts nothing: the visit was counted when its ticket was made."""
    cached_campaign = campaign_cache.find_by_slug(slug)
    if request.method == "POST":
        # A form that was open when the campaign ended still makes a lead.
        published = Campaign.objects.exclude(status=Campaign.Status.DRAFT)
        campaign = cached_campaign.campaign if cached_campaign else get_object_or_404(published, slug=slug)
        response = submissions.submit_form(request, campaign, is_framed=True)
        if "Location" in response:
            response["Location"] = f"/embed{response['Location']}"
            return response
        has_errors = response.status_code != 200 or 'aria-invalid="true"' in response.text
        return adapt_for_frame(response, campaign, "errors" if has_errors else "form")

    signed = request.GET.get("ticket", "")
    token = cached_campaign and tokens.parse_token(signed, cached_campaign.campaign.pk)
    if not cached_campaign or not token:
        raise Http404
    page = cached_campaign.pages.get(token.action)
    if page and page.redirect:
        return page.redirect.build_response(token.latest_arrival[1], signed)
    if page and page.revision.pk == token.revision:
        template, headers = page.rendered
        response = HttpResponse(
            template.render(request.GET.get("query", "").encode().decode("latin-1") or token.latest_arrival[1], signed),
            headers=headers,
        )
    elif revision := submissions.get_assigned_revision(cached_campaign.campaign, token):
        response = rendering.render_landing_page(revision, signed).to_response()
    else:
        raise Http404
    return adapt_for_frame(response, cached_campaign.campaign, "form")


@xframe_options_exempt
@require_safe
def show_thank_you_page(request: HttpRequest, slug: str, link: str) -> HttpResponse:
    page = thank_you.build_thank_you_page(request, link, is_framed=True)
    return adapt_for_frame(page.response, page.campaign, "thanks", is_repeat=not page.is_first_view)


@xframe_options_exempt
@require_safe
def restore_thank_you_page(request: HttpRequest, slug: str) -> HttpResponse:
    response = thank_you.restore_thank_you_page(request, slug)
    return adapt_for_frame(response, Campaign.objects.get(slug=slug), "thanks", is_repeat=True)
