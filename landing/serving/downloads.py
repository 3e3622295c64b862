"""The gated file. No address leads to it but a lead's signed link."""

import logging
from pathlib import PurePath

from django.db import DatabaseError
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from landing.access import user_agents
from landing.campaigns.models import Campaign
from landing.core import clock
from landing.core.file_responses import build_range_response
from landing.leads import links
from landing.leads.services import record_download
from landing.pages import rendering
from landing.pages.phrases import render_error_page
from landing.serving import cookies
from landing.serving.simulation import get_simulated_time

logger = logging.getLogger(__name__)


@require_safe
def download_file(request: HttpRequest, slug: str, link: str) -> FileResponse | HttpResponse:
    lead_link = links.resolve_lead_link(link)
    lead, is_own = lead_link.lead, lead_link.is_own
    if not cookies.may_open_link(request.META, lead_link):
        return render_error_page("received", request, lead.campaign).to_response(403)
    if lead_link.awaits_confirmation:
        return HttpResponseRedirect(reverse("thanks", args=[slug, link]))
    if lead_link.submission and lead_link.kind == links.SUBMISSION_IN_BROWSER:
        # A download manager has no cookies, so the file itself has a URL that needs none. No tag sees that URL.
        return HttpResponseRedirect(links.build_submission_path("file", lead_link.submission))
    response = build_file_response(request, lead.campaign)
    if is_own and response.status_code < 300 and user_agents.is_person(request.META):
        try:
            record_download(lead, get_simulated_time(request.META, lead.campaign) or clock.get_timestamp())
        except DatabaseError as error:  # The file matters more to them than the count does to us.
            logger.error("A download could not be recorded: %s", type(error).__name__)
    return response


@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def show_download_page(request: HttpRequest, slug: str, link: str) -> HttpResponse:
    """A page with a button. Mail scanners follow links, but they press no buttons."""
    lead = links.resolve_lead_link(link).lead
    if not lead.campaign.file:
        raise Http404
    if request.method == "POST":
        return HttpResponseRedirect(reverse("file", args=[slug, link]), status=303)
    response = rendering.render_page(["pages/download.html"], lead.shown_revision, tags="", noindex=True).to_response()
    response["X-Robots-Tag"] = "noindex, nofollow"
    return response


def build_file_response(request: HttpRequest, campaign: Campaign) -> FileResponse | HttpResponse:
    """The campaign's file, or the one range of it that was asked for."""
    name = campaign.file.name
    if not name:
        raise Http404
    headers = {
        "Cache-Control": "private, no-store",
        "Content-Security-Policy": "sandbox allow-downloads",
        "X-Robots-Tag": "noindex, nofollow",
    }
    path = PurePath(name)
    return build_range_response(request, name, f'"{path.parent.name}"', headers, as_attachment=True, filename=path.name)
