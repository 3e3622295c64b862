"""The buttons of a campaign and of its variants."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain

from django.contrib import messages
from django.db import IntegrityError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from landing.campaigns.exceptions import InvalidTransitionError
from landing.campaigns.models import Campaign, Revision, Variant
from landing.campaigns.services import (
    add_variant,
    archive_campaign,
    archive_variant,
    discard_variant,
    duplicate_campaign,
    fix_element,
    pause_variant,
    promote_variant,
    publish_campaign,
    restore_campaign,
    restore_variant,
    resume_variant,
    undo_promotion,
)
from landing.console.campaigns.views.common import render_campaign_page
from landing.pages.placeholders import find_placeholders

type Actions[Subject] = dict[str, tuple[Callable[[Subject], None], str]]

CAMPAIGN_ACTIONS: Actions[Campaign] = {
    "publish": (publish_campaign, "{} is live."),
    "archive": (archive_campaign, "{} is archived. Its leads and results are kept."),
    "restore": (restore_campaign, "{} is back."),
    "undo-promotion": (undo_promotion, "The variants of {} are as they were before the promotion."),
}
VARIANT_ACTIONS: Actions[Variant] = {
    "resume": (resume_variant, "{} is live."),
    "pause": (pause_variant, "{} is paused. Its results are kept."),
    "archive": (archive_variant, "{} is archived. Its results are kept."),
    "restore": (restore_variant, "{} is back, paused."),
    "discard": (discard_variant, "{} is deleted."),
}


@require_POST
def run_campaign_action(request: HttpRequest, pk: int, action: str) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=pk)
    if action == "publish" and (warning := _warn_of_placeholders(request, campaign, campaign.variants.all())):
        return warning
    _run_action(request, CAMPAIGN_ACTIONS, action, campaign)
    return redirect(campaign)


@require_POST
def run_variant_action(request: HttpRequest, pk: int, variant_pk: int, action: str) -> HttpResponse:
    variant = get_object_or_404(Variant, campaign=pk, pk=variant_pk)
    if action in ("resume", "promote") and (warning := _warn_of_placeholders(request, variant.campaign, [variant])):
        return warning
    actions = VARIANT_ACTIONS | {
        "promote": (
            partial(promote_variant, combination=request.POST.get("combination")),
            "{} now gets every visitor.",
        ),
        "fix": (
            partial(fix_element, element_id=request.POST.get("element", ""), option_key=request.POST.get("option", "")),
            "That element of {} now has one option. To test the others again, resume them in the editor.",
        ),
    }
    _run_action(request, actions, action, variant)
    return redirect("admin:campaigns_campaign_change", pk)


@require_POST
def clone_variant(request: HttpRequest, pk: int, variant_pk: int) -> HttpResponse:
    revision = get_object_or_404(Revision, current_of__campaign=pk, current_of=variant_pk)
    original = revision.variant
    revision.author = request.user.get_username()
    try:
        variant = add_variant(original.campaign, "", revision)
    except InvalidTransitionError as error:
        messages.error(request, str(error))
        return redirect(original.campaign)
    messages.success(request, f"This is a copy of {original.name}. Change what you want to test.")
    return redirect(variant)


@require_POST
def copy_campaign(request: HttpRequest, pk: int) -> HttpResponse:
    original = get_object_or_404(Campaign, pk=pk, is_deleting=False)
    try:
        campaign = duplicate_campaign(original, request.user.get_username())
    except IntegrityError:
        messages.error(request, "Someone else is copying this campaign too. Please try again.")
        return redirect(original)
    campaign.destinations.set(original.destinations.all())
    messages.success(request, f"This is a draft copy of {original.name}. Give it its own name and address.")
    return redirect("admin:campaigns_campaign_settings", campaign.pk, "general")


def _warn_of_placeholders(request: HttpRequest, campaign: Campaign, variants: Iterable[Variant]) -> HttpResponse | None:
    """Return a confirmation page if a draft among `variants` has placeholder text, unless that was confirmed."""
    placeholders = {
        variant: list(dict.fromkeys(chain(*found.values())))
        for variant in variants
        if variant.status == Variant.Status.DRAFT
        and variant.revision
        and (found := find_placeholders(variant.revision))
    }
    if not placeholders or "confirmed" in request.POST:
        return None
    return render_campaign_page(request, "campaigns/placeholders.html", campaign, placeholders=placeholders.items())


def _run_action[Subject: (Campaign, Variant)](
    request: HttpRequest, actions: Actions[Subject], action: str, subject: Subject
) -> None:
    if action not in actions:
        raise Http404
    change, success_message = actions[action]
    try:
        change(subject)
    except InvalidTransitionError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, success_message.format(subject.name))
