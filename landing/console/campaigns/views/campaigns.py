"""The list of campaigns, and creating, showing and deleting one."""

from collections import Counter
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db import IntegrityError, transaction
from django.db.models import Count, OuterRef, Q, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from landing.campaigns.combinations import list_live_combinations
from landing.campaigns.exceptions import InvalidTransitionError
from landing.campaigns.jobs import start_deletion
from landing.campaigns.models import Campaign, Variant
from landing.campaigns.services import has_promoted_combination
from landing.console.campaigns.forms.campaign import CampaignCreationForm
from landing.console.campaigns.views.common import get_form_arguments, render_campaign_page
from landing.core.views import render_admin_page
from landing.pages import starters
from landing.reports.date_ranges import ALL_TIME
from landing.serving.preview import SHARE_LINK_LIFETIME, build_share_url
lazy from landing.reports import breakdowns, dimensions, selectors

PAGE_SIZE = 18


def list_campaigns(request: HttpRequest) -> HttpResponse:
    archived, search = "archived" in request.GET, request.GET.get("q", "").replace("\0", "").strip()
    status = Q(status=Campaign.Status.ARCHIVED)
    variants = Variant.objects.filter(campaign=OuterRef("pk"), status__in=[Variant.Status.LIVE, Variant.Status.DRAFT])
    campaigns = (
        Campaign.objects.filter(status if archived else ~status, Q(name__icontains=search) | Q(slug__icontains=search))
        .annotate(
            variant_count=Count("variants", filter=~Q(variants__status=Variant.Status.ARCHIVED)),
            thumbnail_revision_id=Subquery(variants.order_by("-status", "pk").values("revision")[:1]),
        )
        .order_by("-created_at")
    )
    page = Paginator(campaigns, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"title": "Campaigns", "page": page, "archived": archived, "search": search}
    return render_admin_page(request, "campaigns/index.html", context)


def create_campaign(request: HttpRequest) -> HttpResponse:
    form = CampaignCreationForm(*get_form_arguments(request))
    if form.is_valid():
        try:
            with transaction.atomic():
                return redirect(form.save())
        except IntegrityError:
            form.add_error("slug", "Another campaign has just taken this address.")
    return render_admin_page(request, "campaigns/create.html", {"title": "New campaign", "form": form})


def show_campaign(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=pk)
    cards = _build_variant_cards(campaign)
    return render_campaign_page(
        request,
        "campaigns/variants.html",
        campaign,
        cards=[card for card in cards if card["variant"].status != Variant.Status.ARCHIVED],
        archived=[card for card in cards if card["variant"].status == Variant.Status.ARCHIVED],
        count=Counter(card["variant"].status for card in cards),
        live=[card["variant"] for card in cards if card["variant"].status == Variant.Status.LIVE],
        paused_by_promotion=any(
            card["variant"].paused_by_promotion or has_promoted_combination(card["variant"]) for card in cards
        ),
        live_combination_count=sum(
            card["combination_count"] for card in cards if card["variant"].status == Variant.Status.LIVE
        ),
        starters=starters.list_starters().values(),
    )


def share_preview(request: HttpRequest, pk: int, variant_pk: int) -> HttpResponse:
    variant = get_object_or_404(Variant, campaign=pk, pk=variant_pk)
    context = {"variant": variant, "url": build_share_url(variant), "expires_at": timezone.now() + SHARE_LINK_LIFETIME}
    return render_campaign_page(request, "campaigns/share.html", variant.campaign, **context)


def delete_campaign(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=pk)
    leads = campaign.leads.count()
    if leads and not request.user.has_perm("leads.delete_lead"):
        raise PermissionDenied
    if request.method == "POST":
        try:
            if request.POST.get("address", "").strip() != campaign.slug:
                raise InvalidTransitionError(f"Nothing was deleted. Type {campaign.slug} to confirm.")
            return redirect(start_deletion(campaign, cast(User, request.user)))
        except InvalidTransitionError as error:
            messages.error(request, str(error))
    return render_campaign_page(request, "campaigns/delete.html", campaign, leads=leads, tab="delete")


def _build_variant_cards(campaign: Campaign) -> list[dict[str, Any]]:
    """Each variant, with the visitors, leads and CTR since its current baseline."""
    totals = breakdowns.group_by_baseline(selectors.get_totals_by_key([campaign.pk], ALL_TIME, dimensions.ACTION))
    cards = []
    for variant in campaign.variants.select_related("revision"):
        if variant.revision:
            counts = totals[variant.pk, variant.revision.baseline_number]
            visitor_count, lead_count = counts.visitors, counts.leads
            cards.append(
                {
                    "variant": variant,
                    "combination_count": len(list_live_combinations(variant.revision)),
                    "visitors": visitor_count,
                    "leads": lead_count,
                    "ctr": lead_count / max(visitor_count, 1),
                }
            )
    return cards
