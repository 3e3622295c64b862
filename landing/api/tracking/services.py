"""Store what the script tag reports. Anyone can send these events, so every name that they bring is bounded."""

import copy
import re
from collections.abc import Iterable
from datetime import timedelta

from django.db import transaction

from landing.campaigns import naming
from landing.campaigns.models import Campaign, Revision, TrackedName
from landing.campaigns.models.external import normalize_page_url
from landing.core import clock
from landing.core.write_slots import acquire_write_slot
from landing.leads import spam
from landing.leads.submissions import submit_lead
from landing.pages.fields import CHOICE_SEPARATOR, MAX_LONG_ANSWER_LENGTH
from landing.pages.forms import RESERVED_NAMES, LeadForm
from landing.rewards import tokens
from landing.rewards.models import Reward
from landing.rewards.services import grant_reward, schedule_aggregation

MAX_NAMES = {TrackedName.Kind.FIELD: 60, TrackedName.Kind.CONVERSION: 20}  # for one campaign
OVERFLOW_FIELD = "other_answers"  # holds the answers to fields past that limit
SEEN_AT_RESOLUTION = timedelta(minutes=5)

_CONVERSION_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}")
_CARD_NUMBER = re.compile(r"[2-6](?:[ -]?\d){14,18}")


def record_tag_seen(campaign: Campaign, page_url: str) -> None:
    now, kind = clock.get_datetime(), TrackedName.Kind.URL
    if not campaign.tracked_names.filter(kind=kind, name=page_url, seen_at__gt=now - SEEN_AT_RESOLUTION).exists():
        campaign.tracked_names.update_or_create(kind=kind, name=page_url, defaults={"seen_at": now})


def is_thank_you_url(revision: Revision, page_url: str) -> bool:
    """The variant's current setting counts too, since it may have been added after the visitor's arrival."""
    urls = (one.external.get("thanks_url") for one in (revision, revision.variant.revision) if one)
    return page_url in [normalize_page_url(url) for url in urls if url]


def record_conversion(revision: Revision, token: tokens.AssignmentToken, name: str) -> None:
    """Count the visitor as converted, once. A `name` is also shown in the report, and adds no value."""
    if token.kind in (tokens.CRAWLER, tokens.BURST):
        return
    kinds = {Reward.SUBMIT}
    if _CONVERSION_NAME.fullmatch(name) and name != Reward.DOWNLOAD:
        kinds |= _register_names(revision.variant.campaign, TrackedName.Kind.CONVERSION, [name])
    # Never granted again: that would restore the reward of a lead that is held as spam.
    earned = Reward.objects.filter(campaign=token.campaign, visitor=token.visitor).values_list("kind", flat=True)
    if new_kinds := kinds - set(earned):
        with acquire_write_slot(), transaction.atomic():
            for kind in new_kinds:
                grant_reward(revision, token.visitor, kind, clock.get_timestamp())
            transaction.on_commit(schedule_aggregation)


def capture_lead(
    revision: Revision, token: tokens.AssignmentToken, email: str, pairs: list[tuple[str, str]], sender: spam.Sender
) -> None:
    """Store a submit of the site's own form, unless `email` is no address that the campaign accepts."""
    if not _build_form(revision, email, {}).is_valid():
        return
    values: dict[str, list[str]] = {}
    for label, value in pairs:
        if not _CARD_NUMBER.fullmatch(value.strip()):
            name = naming.make_field_name(re.sub(r"[\[\]._]+", " ", label[:100]).strip() or "answer")
            values.setdefault(f"answer_{name}" if name in ("email", *RESERVED_NAMES) else name, []).append(value)
    answers = {name: CHOICE_SEPARATOR.join(texts) for name, texts in values.items()}
    known = _register_names(revision.variant.campaign, TrackedName.Kind.FIELD, answers)
    if overflow := [f"{name}: {answers.pop(name)}" for name in list(answers) if name not in known]:
        answers[OVERFLOW_FIELD] = "\n".join(overflow)
        revision.variant.campaign.tracked_names.get_or_create(
            kind=TrackedName.Kind.FIELD, name=OVERFLOW_FIELD, defaults={"seen_at": clock.get_datetime()}
        )
    form = _build_form(revision, email, answers)
    if form.is_valid():
        submit_lead(form, token, "", sender, clock.get_timestamp(), may_share_browser=True)


def _build_form(revision: Revision, email: str, answers: dict[str, str]) -> LeadForm:
    """The site's form showed its own consent text, if any, so the campaign's box is not required."""
    draft = copy.copy(revision)
    draft.external = {}
    draft.fields = [{"name": "email", "label": "Email", "kind": "email", "required": True}]
    draft.fields += [{"name": name, "label": name, "kind": "long_text"} for name in answers]
    texts = {name: text[:MAX_LONG_ANSWER_LENGTH] for name, text in answers.items()}
    return LeadForm(draft, texts | {"email": email, "consent": True})


def _register_names(campaign: Campaign, kind: TrackedName.Kind, names: Iterable[str]) -> set[str]:
    """Return those of `names` that the campaign knows, after adding as many as MAX_NAMES allows."""
    known = set(campaign.tracked_names.filter(kind=kind).values_list("name", flat=True))
    new_names = [name for name in names if name not in known][: max(MAX_NAMES[kind] - len(known), 0)]
    rows = [TrackedName(campaign=campaign, kind=kind, name=name, seen_at=clock.get_datetime()) for name in new_names]
    TrackedName.objects.bulk_create(rows, ignore_conflicts=True)
    return (known | set(new_names)) & set(names)
