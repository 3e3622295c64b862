"""The header with which simulate_traffic signs its requests. It carries the simulated time."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied

from landing.campaigns.models import Campaign
from landing.core.signing import sign_text, unsign_text

HEADER = "X-Leadgen-Simulation"


def build_simulation_header(campaign: Campaign, at: float) -> dict[str, str]:
    return {HEADER: sign_text(f"simulation:{campaign.pk}", f"{at:.3f}")}


def get_simulated_time(meta: Mapping[str, Any], campaign: Campaign) -> float | None:
    """Return None for an ordinary request. An invalid header raises, so it never counts as a real visitor."""
    signed = meta.get("HTTP_X_LEADGEN_SIMULATION")
    if signed is None:
        return None
    at = unsign_text(f"simulation:{campaign.pk}", signed)
    if at is None or not campaign.is_demo:
        raise PermissionDenied("Simulated visitors need this site's secret key, and a demo campaign.")
    return float(at)
