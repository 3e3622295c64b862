"""The endpoints that take an assignment token: leads and rewards."""

from ipaddress import ip_address
from typing import Any

from django import forms
from django.db import transaction

from landing.api import limits
from landing.api.authorization import KeyGrant, build_campaign_not_found_error
from landing.api.inputs import LeadRequest, RewardRequest, Sender
from landing.api.responses import ApiError, build_validation_error
from landing.campaigns.combinations import apply_combination, parse_combination
from landing.campaigns.models import Revision
from landing.core import clock
from landing.core.write_slots import acquire_write_slot
from landing.leads import links, serializers, spam
from landing.leads.submissions import submit_lead
from landing.pages import consent
from landing.pages.fields import CHOICE_SEPARATOR
from landing.pages.forms import LeadForm
from landing.rewards import tokens
from landing.rewards.models import Reward
from landing.rewards.services import grant_reward, schedule_aggregation

_BUILT_IN_KINDS = (Reward.SUBMIT, Reward.DOWNLOAD)


def record_lead(grant: KeyGrant, payload: LeadRequest) -> dict[str, Any]:
    token, revision = _resolve_token(grant, payload.token)
    campaign = revision.variant.campaign
    form = _validate_lead_form(revision, payload)
    wording = consent.get_consent_text(campaign) if payload.consent_text is None else payload.consent_text
    sender = _parse_sender(payload.sender) if payload.sender else None
    submission, created = submit_lead(form, token, wording, sender, clock.get_timestamp())
    has_download = campaign.file and not submission.requires_confirmation
    return {
        "created": created,
        # Anyone can type an address into the caller's form, and must not be told what its owner once answered.
        "lead": serializers.serialize_lead(submission.lead) if submission.is_applied else None,
        "download_url": campaign.origin + links.build_submission_path("file", submission) if has_download else None,
        "thanks_url": campaign.origin + links.build_submission_path("thanks", submission),
    }


def _validate_lead_form(revision: Revision, payload: LeadRequest) -> LeadForm:
    answers: dict[str, Any] = dict(payload.answers)
    for spec in revision.fields:
        if spec["kind"] == "multiple" and isinstance(answer := answers.get(spec["name"]), str):
            answers[spec["name"]] = answer.split(CHOICE_SEPARATOR) if answer else []
    form = LeadForm(revision, {**answers, "email": payload.email, "consent": payload.consent})
    for name, answer in payload.answers.items():
        # No screen or export would show an answer to a question that was not asked.
        if name in ("email", "consent") or name not in form.fields:
            raise build_validation_error(
                [(f"answers.{name}", "The variant's form has no such answer. See `content.fields`.")]
            )
        # BooleanField would coerce the string "no" to True.
        if isinstance(answer, bool) != isinstance(form.fields[name], forms.BooleanField):
            raise build_validation_error(
                [(f"answers.{name}", "A checkbox takes true or false, and any other field a string.")]
            )
    if not form.is_valid():
        paths = {"email": "email", "consent": "consent"}
        raise build_validation_error(
            [
                (paths.get(name, f"answers.{name}"), " ".join(map(str, messages)))
                for name, messages in form.errors.items()
            ]
        )
    return form


def _parse_sender(sender_payload: Sender) -> spam.Sender:
    try:
        # A placeholder would merge all visitors into one network, and a port would split one into many.
        address = ip_address(sender_payload.ip)
    except ValueError:
        raise build_validation_error([("sender.ip", "Give one IPv4 or IPv6 address, with no port.")]) from None
    return spam.Sender.from_request(
        {"REMOTE_ADDR": str(address), "HTTP_USER_AGENT": sender_payload.user_agent}, honeypot=""
    )


def record_reward(grant: KeyGrant, payload: RewardRequest) -> dict[str, Any]:
    token, revision = _resolve_token(grant, payload.token)
    built_in = payload.kind in _BUILT_IN_KINDS
    if built_in and payload.value is not None:
        raise build_validation_error([("value", f"The campaign's settings say what a {payload.kind} is worth.")])
    if not built_in and payload.value is None:
        raise build_validation_error([("value", "A kind of your own needs a value.")])
    if token.kind == tokens.CRAWLER:
        return {"created": False, "kind": payload.kind, "value": None}

    with acquire_write_slot(), transaction.atomic():
        earned = dict(
            Reward.objects.filter(campaign=token.campaign, visitor=token.visitor).values_list("kind", "value")
        )
        # Never granted again: that would bring back the reward of a lead that is held as spam.
        created = payload.kind not in earned
        if created:
            if not built_in and len(earned.keys() - _BUILT_IN_KINDS) >= limits.MAX_KINDS:
                raise ApiError(409, f"A visitor can earn at most {limits.MAX_KINDS} kinds of your own.")
            grant_reward(revision, token.visitor, payload.kind, clock.get_timestamp(), payload.value or 0.0)
            transaction.on_commit(schedule_aggregation)
    return {
        "created": created,
        "kind": payload.kind,
        "value": None if built_in else earned.get(payload.kind, payload.value),
    }


def _resolve_token(grant: KeyGrant, signed_token: str) -> tuple[tokens.AssignmentToken, Revision]:
    """Return the token and its revision. It stays valid after the variant is paused or the campaign ends."""
    campaign = signed_token.partition("~")[0][:18]
    token = tokens.parse_token(signed_token, int(campaign)) if campaign.isdecimal() else None
    if token is None:
        raise build_validation_error([("token", "This is not a token from a decision of this site.")])
    revision = Revision.objects.select_related("variant__campaign").filter(pk=token.revision).first()
    if revision is None or not grant.allows_campaign(token.campaign):
        raise build_campaign_not_found_error()
    return token, apply_combination(revision, parse_combination(token.action))
