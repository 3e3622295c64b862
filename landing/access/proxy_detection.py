"""Notice a proxy that LEADGEN_TRUSTED_PROXIES does not list, so that the admin can say so."""

from collections.abc import Mapping
from typing import Any

from landing.access import networks

MIN_REQUESTS = 20  # Fewer may come from a visitor's own corporate proxy.


def describe_unlisted_proxy(meta: Mapping[str, Any]) -> str | None:
    """Return advice if the request with `meta`, or the recent visits to this process, came through such a proxy."""
    network, proxy = networks.resolve_client(meta)
    recent = [sample for sample in list(networks.recent_samples) if sample[1]]
    if not proxy and len(recent) >= max(MIN_REQUESTS, len(networks.recent_samples) / 2):
        network, proxy = recent[-1]
    if not proxy:
        return None
    if network is None:
        return (
            f"The proxy at {proxy} does not forward visitors' addresses, so spam cannot be limited by network. "
            "Have it send X-Forwarded-For, and list it in LEADGEN_TRUSTED_PROXIES."
        )
    return (
        f"Requests come through a proxy at {proxy} that is not listed, so a script can fake its address. "
        "Add the proxy to LEADGEN_TRUSTED_PROXIES."
    )
