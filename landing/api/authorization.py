"""Authorize a request by its API key. Each web process caches valid keys for CACHE_SECONDS."""

import time
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from django.db import DatabaseError
from django.http import HttpRequest
from django.utils import timezone

from landing.api.models import Key, hash_secret
from landing.api.responses import ApiError

CACHE_SECONDS = 2.0  # seconds, and so the longest that a revoked key still works


class KeyGrant(NamedTuple):
    scopes: frozenset[str]
    campaigns: frozenset[int] | None  # None for all
    until: float

    def allows_campaign(self, campaign_id: int) -> bool:
        return self.campaigns is None or campaign_id in self.campaigns


_grants_by_digest: dict[str, KeyGrant] = {}
_last_recorded_use: dict[str, date] = {}


def authorize_request(request: HttpRequest, scope: str) -> KeyGrant:
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() != "bearer":
        raise ApiError(401, "Send an API key in the header 'Authorization: Bearer <key>'.")
    digest = hash_secret(secret.strip())
    grant = _grants_by_digest.get(digest)
    if grant is None or grant.until <= time.monotonic():
        grant = _grants_by_digest[digest] = _load_grant(digest)
    if scope not in grant.scopes:
        raise ApiError(403, f"This key does not have the scope '{scope}'.")
    return grant


def _load_grant(digest: str) -> KeyGrant:
    until = time.monotonic() + CACHE_SECONDS
    key = Key.objects.filter(digest=digest, revoked_at=None).first()
    if key is None:
        raise ApiError(401, "This key is unknown or has been revoked.")
    if key.last_used_on != (today := timezone.localdate()) and _last_recorded_use.get(digest) != today:
        _last_recorded_use[digest] = today  # One attempt a day, so that a locked database cannot delay decisions.
        with suppress(DatabaseError):
            Key.objects.filter(pk=key.pk).update(last_used_on=today)
    campaigns = None if key.all_campaigns else frozenset(key.campaigns.values_list("pk", flat=True))
    return KeyGrant(frozenset(key.scopes), campaigns, until)


def build_campaign_not_found_error() -> ApiError:
    """Return the same error whether or not the campaign exists, so that a key cannot enumerate campaigns."""
    return ApiError(404, "There is no such campaign, or this key is not for it.")
