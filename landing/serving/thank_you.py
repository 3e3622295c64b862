"""The thank-you page. It shows only what its own submission holds, so a known address looks like a new one."""

import re
from typing import NamedTuple
from urllib.parse import quote, urlencode

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.csp import CSP
from django.utils.encoding import iri_to_uri
from django.views.decorators.http import require_safe

from landing.access import user_agents
from landing.campaigns.models import Campaign
from landing.core.documents import build_document, hash_sources
from landing.core.mail import is_mail_configured
from landing.core.write_slots import acquire_write_slot
from landing.leads import links
from landing.leads.models import Submission
from landing.pages import rendering
from landing.pages.phrases import fill_phrase, get_phrases, render_error_page
from landing.pages.third_party_tags import OPENER_POLICY
from landing.serving import cookies

# Runs before any tag, and takes the link out of the URL. After a reload, _RESTORE_URL returns to it.
_HIDE_URL = '<script>history.replaceState({ url: location.pathname }, "", "../")</script>'
_RESTORE_URL = "if (history.state?.url) location.replace(history.state.url)"
_ANSWER_PLACEHOLDER = re.compile(r"(?:\{|%7B)(\w+)(?:\}|%7D)", re.ASCII)


class ThankYouPage(NamedTuple):
    response: HttpResponse
    campaign: Campaign
    is_first_view: bool


@require_safe
def show_thank_you_page(request: HttpRequest, slug: str, link: str) -> HttpResponse:
    return build_thank_you_page(request, link).response


@require_safe
def restore_thank_you_page(request: HttpRequest, slug: str) -> HttpResponse:
    """Answer the URL that tags see, which opens nothing."""
    campaign = get_object_or_404(Campaign.objects.exclude(status=Campaign.Status.DRAFT), slug=slug)
    html = render_error_page("received", request, campaign).html
    html = html.replace("</head>", f"<script>{_RESTORE_URL}</script></head>", 1)
    response = build_document(
        html, {"script-src": hash_sources([_RESTORE_URL]), "form-action": [CSP.NONE]}
    ).to_response()
    response["Cross-Origin-Opener-Policy"] = OPENER_POLICY  # A change of policy would clear `history.state`.
    return response


def build_thank_you_page(request: HttpRequest, signed_link: str, *, is_framed: bool = False) -> ThankYouPage:
    link = links.resolve_lead_link(signed_link)
    campaign, submission = link.lead.campaign, link.submission
    if not cookies.may_open_link(request.META, link):
        return ThankYouPage(render_error_page("received", request, campaign).to_response(403), campaign, False)

    reports_conversion = (campaign.conversion_tag or is_framed) and user_agents.is_person(request.META)
    is_first_view = bool(submission and reports_conversion and _claim_conversion(submission))
    is_delivered = bool(submission and not submission.hold_reason and not link.lead.is_simulated)
    tags = campaign.analytics_tag + (campaign.conversion_tag if is_first_view and is_delivered else "")
    next_url = "" if link.awaits_confirmation else fill_booking_url(campaign.next_url, submission)
    response = rendering.render_thank_you_page(
        (submission or link.lead).revision,
        download_url=reverse("file", args=[campaign.slug, signed_link]) if campaign.file else "",
        next_url=next_url,
        is_waiting=link.awaits_confirmation,
        sent_as=fill_phrase(get_phrases(campaign)["sent_as"], email=submission.email) if submission else "",
        mailed=is_delivered and is_mail_configured() and campaign.mail_link and campaign.file,
        tags=_HIDE_URL + tags if tags and link.kind != links.SUBMISSION_IN_BROWSER else tags,
        query=urlencode(submission.tags) if submission else "",
    ).to_response()
    response["Cache-Control"] = "private, no-store"  # The next person at a shared browser must not see it again.
    response["X-Robots-Tag"] = "noindex, nofollow"
    response["Referrer-Policy"] = "strict-origin"
    if next_url and not campaign.file:
        # Not a redirect: the policy's form-action would block it, and a conversion tag needs a moment to load.
        delay = 2 if is_first_view and is_delivered and campaign.conversion_tag else 0
        response["Refresh"] = f"{delay}; url={iri_to_uri(next_url)}"
    return ThankYouPage(response, campaign, is_first_view)


def fill_booking_url(url: str, submission: Submission | None) -> str:
    """Replace each `{name}` in `url` with that answer or tag, or with nothing."""
    values = submission.tags | submission.answers | {"email": submission.email} if submission else {}

    def encode_value(placeholder: re.Match[str]) -> str:
        value = values.get(placeholder[1], "")
        return quote(("yes" if value else "no") if isinstance(value, bool) else value[:200], safe="")

    return _ANSWER_PLACEHOLDER.sub(encode_value, url)


def _claim_conversion(submission: Submission) -> bool:
    """Return True once: a reload, or the second of two tabs, matches no row."""
    if not submission.is_conversion_pending:
        return False
    try:
        with acquire_write_slot():
            pending = Submission.objects.filter(pk=submission.pk, is_conversion_pending=True)
            return bool(pending.update(is_conversion_pending=False))
    except DatabaseError:  # The lead is stored, and they must get their file.
        return False
