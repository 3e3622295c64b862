"""Simulated visitors go only to demo campaigns. Any other campaign gets a copy for them."""

import secrets
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from django.db import transaction

from landing.campaigns.models import Campaign, Variant
from landing.core.signing import compute_digest


def get_or_create_demo(campaign: Campaign) -> Campaign:
    """The campaign itself if it is a demo, or else a copy, which is used again until the campaign changes."""
    if _accepts_simulations(campaign):
        return campaign
    slug = _build_slug(campaign, compute_digest("demo", f"{campaign.pk}:{campaign.cache_version}"))
    if existing := Campaign.objects.filter(slug=slug).first():
        return get_or_create_demo(existing)
    return _copy_with_variants(campaign, slug)


def create_demo(campaign: Campaign) -> Campaign:
    return _copy_with_variants(campaign, _build_slug(campaign, secrets.token_hex()))


@transaction.atomic
def create_scenario_demo(campaign: Campaign, title: str, keys: Sequence[str], **settings: Any) -> Campaign:
    """A fresh copy with other settings, and a variant for each key. They borrow the campaign's pages, last first."""
    demo = _copy_campaign(campaign, _build_slug(campaign, secrets.token_hex()), name=title, **settings)
    for key, variant in zip(keys, cycle(reversed(list_simulated_variants(campaign)))):
        _copy_variant(demo, variant, key, f"Page {key}")
    return demo


def list_simulated_variants(campaign: Campaign) -> list[Variant]:
    """A copy takes the drafts too, so that a campaign can be tried before it is published."""
    statuses = [Variant.Status.LIVE] if _accepts_simulations(campaign) else [Variant.Status.LIVE, Variant.Status.DRAFT]
    return list(campaign.variants.filter(status__in=statuses).filter(revision__url=""))


def _accepts_simulations(campaign: Campaign) -> bool:
    return campaign.is_demo and campaign.status == Campaign.Status.LIVE


def _build_slug(campaign: Campaign, secret: str) -> str:
    """A copy is live even if its campaign is a draft, so its address cannot be guessed."""
    return f"{campaign.slug[:38]}-demo-{secret[:16]}"


@transaction.atomic
def _copy_with_variants(original: Campaign, slug: str) -> Campaign:
    demo = _copy_campaign(original, slug, name=f"{original.name[:88]} (demo copy)")
    for variant in list_simulated_variants(original):
        _copy_variant(demo, variant, variant.key, variant.name)
    return demo


def _copy_variant(demo: Campaign, original: Variant, key: str, name: str) -> None:
    if original.revision:
        demo.variants.create(key=key, name=name, status=Variant.Status.LIVE).add_revision(
            original.revision, reset_baseline=True
        )


def _copy_campaign(original: Campaign, slug: str, **settings: Any) -> Campaign:
    demo = Campaign.objects.get(pk=original.pk)
    demo.pk, demo._state.adding = None, True
    demo.slug, demo.status, demo.is_demo = slug, Campaign.Status.LIVE, True
    for name, value in settings.items():
        setattr(demo, name, value)
    # Nothing of a demo reaches the outside, and its made-up addresses are never refused.
    demo.host = demo.embed_origins = demo.refused_domains = ""
    demo.analytics_tag = demo.conversion_tag = ""
    demo.mail_link = demo.double_opt_in = demo.refuse_free_mail = False
    demo.save()
    return demo
