"""The key under which django-axes counts failed sign-ins."""

from ipaddress import IPv6Address

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.forms import UsernameField
from django.db.models import Sum
from django.http import HttpRequest
from django.utils import timezone

from landing.access.networks import resolve_client
from landing.core.signing import compute_digest

MAX_UNVERIFIED_FAILURES = 100  # across the site, within AXES_COOLOFF_TIME


def get_lockout_address(request: HttpRequest) -> str:
    """Return a hash of the client's network that changes daily, formatted as the IP address that axes stores.

    Where the network is unknown, or is unverified during many failures, the key is the proxy and the username. So
    a forged X-Forwarded-For gives a bounded number of guesses, and other users of a real proxy can still sign in.
    """
    network, unlisted_proxy = resolve_client(request.META)
    if unlisted_proxy and (network is None or _count_recent_failures() >= MAX_UNVERIFIED_FAILURES):
        username = UsernameField().to_python(request.POST.get("username"))  # normalized as the form does
        network = f"{unlisted_proxy} {username}"
    digest = compute_digest(f"sign-in:{timezone.now().date()}", network or "")
    return str(IPv6Address(bytes.fromhex(f"fd{digest[2:]}")))


def _count_recent_failures() -> int:
    recent = AccessAttempt.objects.filter(attempt_time__gt=timezone.now() - settings.AXES_COOLOFF_TIME)
    return recent.aggregate(total=Sum("failures_since_start"))["total"] or 0
