"""The form's POST."""

import logging

from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from landing.campaigns.combinations import apply_combination, parse_combination
from landing.campaigns.models import Campaign, Revision
from landing.core import clock
from landing.leads import links, spam
from landing.leads.submissions import submit_lead
from landing.pages import consent, rendering
from landing.pages.forms import HONEYPOT_FIELD, LeadForm
from landing.pages.phrases import render_error_page
from landing.rewards import tokens
from landing.serving import cookies
from landing.serving.cache import campaign_cache
from landing.serving.simulation import get_simulated_time

logger = logging.getLogger(__name__)

MAX_BODY_BYTES = 256 * 1024


def submit_form(request: HttpRequest, campaign: Campaign, *, is_framed: bool = False) -> HttpResponse:
    """It needs no CSRF token: there is no session, and the signed assignment token shows that the form is ours."""
    length = request.META.get("CONTENT_LENGTH") or "0"
    if not length.isdecimal() or len(length) > 10 or int(length) > MAX_BODY_BYTES:
        return render_error_page("too_large", request, campaign).to_response(413)
    cookie_token = None if is_framed else cookies.read_token(request.META, campaign)
    signed_token = request.POST.get("ticket")
    token = tokens.parse_token(signed_token, campaign.pk) if signed_token else cookie_token
    revision = token and get_assigned_revision(campaign, token)
    if not token or not revision:
        return render_error_page("invalid_form", request, campaign).to_response(400)

    consent_text = consent.unsign_consent_text(campaign, request.POST.get("consent_shown", ""))

    def show_form(form: LeadForm, status: int = 200) -> HttpResponse:
        document = rendering.render_landing_page(revision, token.sign(), form, query=token.latest_arrival[1])
        return document.to_response(status)

    form = LeadForm(revision, request.POST)
    if not form.is_valid():
        return show_form(form)
    simulated_time = get_simulated_time(request.META, campaign)
    sender = None if simulated_time else spam.Sender.from_request(request.META, request.POST.get(HONEYPOT_FIELD, ""))
    try:
        at = simulated_time or clock.get_timestamp()
        submission, _ = submit_lead(form, token, consent_text, sender, at, may_share_browser=True)
    except DatabaseError as error:
        logger.error("A lead for campaign %s could not be stored: %s", campaign.pk, type(error).__name__)
        connection.close_if_unusable_or_obsolete()
        form.add_error(None, form.phrases["not_stored"])
        return show_form(form, 503)
    if not form.is_last_step:
        return show_form(form.build_next_step())
    # Tags report the page's URL to other companies. Where the browser has our cookie, that URL is useless without it.
    has_tags = campaign.analytics_tag or campaign.conversion_tag
    is_bound = has_tags and cookie_token and cookie_token.visitor == token.visitor
    kind = links.SUBMISSION_IN_BROWSER if is_bound else links.SUBMISSION
    return HttpResponseRedirect(links.build_submission_path("thanks", submission, kind), status=303)


def get_assigned_revision(campaign: Campaign, token: tokens.AssignmentToken) -> Revision | None:
    """Prefer the cached revision, so that the form can be shown again while SQL is down."""
    cached_campaign = campaign_cache.by_path.get(f"/{campaign.slug}/")
    page = cached_campaign.pages.get(token.action) if cached_campaign else None
    if page and page.revision.pk == token.revision:
        return page.revision
    revision = Revision.objects.select_related("variant__campaign").filter(pk=token.revision).first()
    return revision and apply_combination(revision, parse_combination(token.action))
