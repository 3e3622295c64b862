"""Detect submissions that look like spam. None is refused or dropped: it is held until someone has reviewed it."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Self

from django.db.models import QuerySet

from landing.access.networks import get_client_network
from landing.core import prepared
from landing.core.signing import compute_digest
from landing.leads.models import Lead, SpamSignal
from landing.rewards import tokens

WINDOW = timedelta(minutes=10)
RETENTION = timedelta(hours=1)  # of a SpamSignal
FAST_SUBMIT_SECONDS = 2  # from the page view or the previous submit; a person takes longer, even with autofill

# An office shares a network and a trade show shares a browser, but the people there are not fast.
MAX_FAST_PER_VISITOR = 5  # new addresses in RETENTION
MAX_REPEATS_PER_LEAD = 10  # in RETENTION
MAX_PER_VISITOR = 30  # new addresses in WINDOW
MAX_FAST_PER_BROWSER = 60  # submissions in WINDOW, like the next two
MAX_FAST_PER_NETWORK = 150
MAX_PER_NETWORK = 400
MAX_OVERSHOOT = 32  # Concurrent submits do not see each other, so a count may jump this far past its limit.

type Lookups = dict[str, Any]  # a filter of SpamSignal


@dataclass(frozen=True)
class Sender:
    network: str
    user_agent: str
    filled_honeypot: bool

    @classmethod
    def from_request(cls, meta: Mapping[str, Any], honeypot: str) -> Self:
        network = get_client_network(meta) or secrets.token_hex()  # An unknown network is shared with nobody.
        return cls(network, meta.get("HTTP_USER_AGENT", ""), bool(honeypot.strip()))


@dataclass(frozen=True)
class SpamCheck:
    hold_reason: str = ""
    flood: QuerySet[Lead] | None = None  # the earlier leads of the same flood, to be held too
    is_fast_submit: bool = False  # It may begin a flood: it came fast, or is not this visitor's first address.


def check_submission(
    lead: Lead, token: tokens.AssignmentToken, sender: Sender, at: datetime, *, is_repeat: bool
) -> SpamCheck:
    """Check a submission, and store its SpamSignal for the checks of later ones."""
    visitor_hash = compute_digest("spam-visitor", token.visitor)
    by_visitor: Lookups = {"visitor_hash": visitor_hash, "is_repeat": False}
    earlier_times = [each.at for each in prepared.select_objects(SpamSignal, order_by="-at", limit=1, **by_visitor)]
    started_at = max([token.shown_at, *(time.timestamp() for time in earlier_times)])
    daily_salt = f"sender:{at.date()}"
    signal = SpamSignal(
        lead=lead,
        network_hash=compute_digest(daily_salt, sender.network),
        browser_hash=compute_digest(daily_salt, f"{sender.network} {sender.user_agent}"),
        visitor_hash=visitor_hash,
        is_fast_submit=at.timestamp() - started_at < FAST_SUBMIT_SECONDS,
        is_repeat=is_repeat,
        at=at,
    )
    prepared.insert_object(signal)
    by_network: Lookups = {"network_hash": signal.network_hash, "at__gt": at - WINDOW}
    network_reason = "Part of a flood of submits from one network address"
    visitor_reason = "One visitor gave many addresses"
    # Each rule has the signals that it counts, its limit, the signals of the flood, and the reason.
    rules = [(by_network, MAX_PER_NETWORK, by_network, network_reason)]
    if signal.is_fast_submit:
        fast = by_network | {"is_fast_submit": True}
        fast_by_browser = fast | {"browser_hash": signal.browser_hash}
        rules.append((fast, MAX_FAST_PER_NETWORK, fast, network_reason))
        rules.append((fast_by_browser, MAX_FAST_PER_BROWSER, fast_by_browser, network_reason))
    if earlier_times:
        recent = by_visitor | {"at__gt": at - WINDOW}
        rules.append((by_visitor | {"is_fast_submit": True}, MAX_FAST_PER_VISITOR, by_visitor, visitor_reason))
        rules.append((recent, MAX_PER_VISITOR, recent, visitor_reason))
    if is_repeat:
        repeats: Lookups = {"lead": lead.pk, "is_repeat": True}
        rules.append((repeats, MAX_REPEATS_PER_LEAD, repeats, "This address was sent many times in an hour"))
    for counted, limit, flood, reason in rules:
        if (count := prepared.count_objects(SpamSignal, limit=limit + MAX_OVERSHOOT + 1, **counted)) > limit:
            # Only the submits that cross the limit hold the earlier leads. For later ones that is done already.
            first_signals = SpamSignal.objects.filter(**flood).filter(is_repeat=False)
            earlier_leads = Lead.objects.filter(pk__in=first_signals.values("lead"))
            return SpamCheck(reason, earlier_leads if count <= limit + MAX_OVERSHOOT else None)
    if sender.filled_honeypot:
        return SpamCheck("The hidden field was filled in, by a script or a password manager")
    if token.kind == tokens.CRAWLER:
        return SpamCheck("Sent by a crawler or a script, not a browser")
    return SpamCheck(is_fast_submit=signal.is_fast_submit or bool(earlier_times))


def clear_spam_signals(lead: Lead) -> None:
    """A released lead is never held again with a flood, and counts towards none."""
    SpamSignal.objects.filter(lead=lead).delete()


def delete_expired_signals(now: datetime) -> None:
    SpamSignal.objects.filter(at__lt=now - RETENTION).delete()
