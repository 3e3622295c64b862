"""Every change of status. Each holds the campaign's lock, so two people cannot pause its last two variants."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from landing.campaigns import combinations, naming
from landing.campaigns.exceptions import InvalidTransitionError
from landing.campaigns.models import Campaign, Revision, Variant

MAX_VARIANTS = 100  # in a campaign, not counting the archived
Status = Variant.Status
_PAUSED_BEFORE = "paused_before_promotion"  # a key of an option, while its combination's promotion can be undone


@contextmanager
def lock_campaign(campaign: Campaign, variant: Variant | None = None) -> Iterator[None]:
    """Lock the campaign's row, reload `campaign` and `variant`, and bump the cache version on exit."""
    with transaction.atomic():
        try:
            campaign.refresh_from_db(from_queryset=Campaign.objects.select_for_update(no_key=True))
            if variant:
                variant.refresh_from_db()
        except Campaign.DoesNotExist, Variant.DoesNotExist:
            raise InvalidTransitionError("Someone has just deleted this.") from None
        if campaign.is_deleting:
            raise InvalidTransitionError("This campaign is being deleted.")
        yield
        campaign.bump_cache_version()


def publish_campaign(campaign: Campaign) -> None:
    with lock_campaign(campaign):
        if campaign.status == Campaign.Status.DRAFT:
            for variant in campaign.variants.filter(status=Status.DRAFT):
                _check_tag_was_seen(variant)
            campaign.variants.filter(status=Status.DRAFT).update(status=Status.LIVE)
        _set_campaign_live(campaign)


def archive_campaign(campaign: Campaign) -> None:
    with lock_campaign(campaign):
        _set_status(campaign, Campaign.Status.ARCHIVED)


def restore_campaign(campaign: Campaign) -> None:
    """Restore the status that the campaign had before it was archived."""
    with lock_campaign(campaign):
        if campaign.was_published:
            _set_campaign_live(campaign)
        else:
            _set_status(campaign, Campaign.Status.DRAFT)


@transaction.atomic
def duplicate_campaign(original: Campaign, author: str) -> Campaign:
    """Copy the settings and the unarchived variants into a draft, with no results, leads or host name."""
    campaign = Campaign.objects.get(pk=original.pk)
    used_slugs = {slug.lower() for slug in Campaign.objects.values_list("slug", flat=True)}
    campaign.pk, campaign._state.adding = None, True
    campaign.name = f"{original.name[:93]} (copy)"
    campaign.slug = naming.find_unused_name(f"{naming.make_slug(original.slug)}-copy", used_slugs)
    campaign.status, campaign.host, campaign.is_demo = Campaign.Status.DRAFT, "", False
    campaign.save()
    for variant in original.variants.exclude(status=Status.ARCHIVED).select_related("revision"):
        if revision := variant.revision:
            revision.author = author
            campaign.variants.create(key=variant.key, name=variant.name).add_revision(revision, reset_baseline=True)
    return campaign


def add_variant(campaign: Campaign, name: str, revision: Revision) -> Variant:
    with lock_campaign(campaign):
        _check_variant_limit(campaign)
        variant = Variant(campaign=campaign, name=name or naming.get_next_variant_name(campaign))
        variant.key = naming.make_variant_key(variant)
        variant.save()
        variant.add_revision(revision, reset_baseline=True)
    return variant


def resume_variant(variant: Variant) -> None:
    """Set a paused or draft variant live."""
    with lock_campaign(variant.campaign, variant):
        _set_variant_live(variant)


def pause_variant(variant: Variant) -> None:
    _deactivate_variant(variant, Status.PAUSED)


def archive_variant(variant: Variant) -> None:
    _deactivate_variant(variant, Status.ARCHIVED)


def restore_variant(variant: Variant) -> None:
    with lock_campaign(variant.campaign, variant):
        if variant.status == Status.ARCHIVED:
            _check_variant_limit(variant.campaign)
            _set_status(variant, Status.PAUSED)


def discard_variant(variant: Variant) -> None:
    with lock_campaign(variant.campaign, variant):
        if variant.status != Status.DRAFT:
            raise InvalidTransitionError("This variant has been live, so it has results. Archive it instead.")
        variant.delete()


def promote_variant(variant: Variant, combination: str | None = None) -> None:
    """Send every visitor to this variant, or to one `combination` of it."""
    with lock_campaign(variant.campaign, variant):
        variants = variant.campaign.variants
        # A promotion that follows another replaces it, so that one undo restores the statuses before both.
        if variants.filter(status=Status.LIVE).count() == 1:
            _revert_promotion(variant.campaign)
        variants.update(resumed_by_promotion=False)
        variant.refresh_from_db()
        was_live = variant.status == Status.LIVE
        _set_variant_live(variant)
        others = variants.filter(status=Status.LIVE).exclude(pk=variant.pk)
        others.update(status=Status.PAUSED, paused_by_promotion=True)
        variants.filter(pk=variant.pk).update(resumed_by_promotion=not was_live)
        if combination is not None and variant.revision:
            if not combinations.is_combination(variant.revision, combination):
                raise InvalidTransitionError(f"{variant.name} has no such combination.")
            keys = combinations.decode_combination(variant.revision, combination)
            _update_options(
                variant,
                lambda element_id, option: {
                    "paused": option["key"] != keys[element_id],
                    _PAUSED_BEFORE: option["paused"],
                },
            )


def fix_element(variant: Variant, element_id: str, option_key: str) -> None:
    """Pause the element's other options, and go on testing the other elements."""
    with lock_campaign(variant.campaign, variant):
        elements = combinations.get_elements(variant.revision) if variant.revision else []
        if (element_id, option_key) not in [(each.id, option.key) for each in elements for option in each.options]:
            raise InvalidTransitionError(f"{variant.name} has no such option.")
        _update_options(
            variant, lambda other_id, option: {"paused": option["key"] != option_key} if other_id == element_id else {}
        )


def has_promoted_combination(variant: Variant) -> bool:
    elements = variant.revision.elements if variant.revision else []
    return any(_PAUSED_BEFORE in option for element in elements for option in element["options"])


def _update_options(variant: Variant, get_changes: Callable[[str, dict[str, Any]], dict[str, Any]]) -> None:
    """Add a revision, as a small fix, in which each option has the changes for its element's id and for itself."""
    revision = copy.copy(variant.revision)
    if revision is None:
        return
    elements = copy.deepcopy(revision.elements)
    for element in elements:
        for option in element["options"]:
            changes = get_changes(element["id"], {"paused": False} | option)
            option.pop(_PAUSED_BEFORE, None)
            option.update(changes)
    if elements != revision.elements:
        revision.elements, revision.author = elements, ""
        variant.add_revision(revision, reset_baseline=False)


def undo_promotion(campaign: Campaign) -> None:
    with lock_campaign(campaign):
        _revert_promotion(campaign)


def _revert_promotion(campaign: Campaign) -> None:
    """Resume the variants that the promotion paused. If there are any, pause the one that it set live."""
    for variant in filter(has_promoted_combination, campaign.variants.select_related("revision")):
        _update_options(variant, lambda _, option: {"paused": option.get(_PAUSED_BEFORE, option["paused"])})
    if campaign.variants.filter(paused_by_promotion=True).update(status=Status.LIVE, paused_by_promotion=False):
        campaign.variants.filter(resumed_by_promotion=True).update(status=Status.PAUSED, resumed_by_promotion=False)


def _set_campaign_live(campaign: Campaign) -> None:
    if not campaign.variants.filter(status=Status.LIVE).exists():
        raise InvalidTransitionError("There is no variant to show. Add or resume one first.")
    _set_status(campaign, Campaign.Status.LIVE)


def _set_variant_live(variant: Variant) -> None:
    if variant.campaign.status == Campaign.Status.DRAFT:
        raise InvalidTransitionError("Publish the campaign first.")
    if variant.status == Status.ARCHIVED:
        _check_variant_limit(variant.campaign)
    _check_tag_was_seen(variant)
    _set_status(variant, Status.LIVE)


def _check_tag_was_seen(variant: Variant) -> None:
    """Without the script tag a URL reports no conversion, and would lose for that reason alone."""
    if variant.revision and variant.revision.url and not variant.revision.get_tag_seen_at():
        raise InvalidTransitionError(
            f"{variant.name} cannot go live yet: the script tag has not been seen on {variant.revision.url}. "
            "Paste the tag from the variant's screen into that page, and open the page once."
        )


def _deactivate_variant(variant: Variant, status: str) -> None:
    with lock_campaign(variant.campaign, variant):
        if variant.status == Status.DRAFT:
            raise InvalidTransitionError("This variant is a draft, so no visitor sees it.")
        others = variant.campaign.variants.filter(status=Status.LIVE).exclude(pk=variant.pk)
        if variant.campaign.status == Campaign.Status.LIVE and variant.status == Status.LIVE and not others.exists():
            raise InvalidTransitionError(
                f"{variant.name} is the only live variant. Put another live first, "
                "or archive the campaign to take the page down."
            )
        _set_status(variant, status)


def _check_variant_limit(campaign: Campaign) -> None:
    if campaign.variants.exclude(status=Status.ARCHIVED).count() >= MAX_VARIANTS:
        raise InvalidTransitionError(f"A campaign can have {MAX_VARIANTS} variants. Archive one first.")


def _set_status(subject: Campaign | Variant, status: str) -> None:
    subject.status = status
    if isinstance(subject, Variant):
        subject.paused_by_promotion = subject.resumed_by_promotion = False
        subject.save(update_fields=["status", "paused_by_promotion", "resumed_by_promotion"])
    else:
        subject.save(update_fields=["status"])
