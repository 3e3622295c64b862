"""A campaign's sales and known leads as arrays, the input of the sales estimates."""

import io
import json
from collections import Counter, defaultdict
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from typing import Any, Self

import numpy as np
from django.db.models import Max, Min
from numpy.typing import NDArray

from landing.campaigns.models import Campaign
from landing.leads.models import Lead
from landing.rewards.periods import DAY
from landing.sales import feed, history, money
from landing.sales.models import ErasedKnownLead, Sale


@dataclass(frozen=True)
class SalesArrays:
    actions: list[str]
    sales: NDArray[np.float64]  # a row for each sale of a lead: index in `actions`, then as learner.sales.Sales
    known: NDArray[np.float64]  # a row for each lead who was known: index in `actions`, time
    currency: str  # that of most sales; amounts in another are NaN
    first_lead: float | None
    last_lead: float | None
    as_of: float | None
    waiting_for: str  # the source that limits `as_of`
    baseline: tuple[float, int] | None
    simulated: bool
    without_form: dict[str, int]  # by action: sales that are attributed to a visit
    with_visit: int  # sales whose visitor id names a visit
    weighted: dict[str, list[float]]  # by action, over those: Σ y/p, Σ y/p², Σ y²/p²

    def to_bytes(self) -> bytes:
        metadata = {
            field.name: getattr(self, field.name) for field in fields(self) if field.name not in ("sales", "known")
        }
        buffer = io.BytesIO()
        np.savez(buffer, sales=self.sales, known=self.known, plain=json.dumps(metadata))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data)) as stored:
            return cls(sales=stored["sales"], known=stored["known"], **json.loads(stored["plain"].item()))


def build_arrays(campaign: Campaign, simulated_until: float | None) -> SalesArrays:
    names = ("action", "person", "touched_at", "moment", "units", "currency", "probability", "source", "demo")
    won = list(Sale.objects.filter(campaign=campaign, status=Sale.Status.WON).values_list(*names, named=True))
    simulated = any(sale.demo for sale in won)
    demo_id = campaign.pk if simulated else None
    as_of, waiting_for = feed.get_complete_until([(sale.source, sale.moment) for sale in won if sale.moment], demo_id)
    if simulated and simulated_until is not None:
        as_of, waiting_for = simulated_until, ""

    leads = Lead.objects.filter(campaign=campaign)
    known = _load_known_leads(campaign, {None, demo_id} if won else set(), 0)
    # Erased leads leave their times only in their sales.
    times = [sale.touched_at for sale in won]
    times += [at.timestamp() for end in (Min, Max) if (at := leads.aggregate(at=end("created_at"))["at"])]
    first_lead, last_lead = min(times, default=None), max(times, default=None)

    currency = min(Counter(sale.currency for sale in won).items(), key=lambda c: (-c[1], c[0]), default=("", 0))[0]
    actions = sorted({sale.action for sale in won} | {action for action, _ in known.values()})
    action_indexes = {action: index for index, action in enumerate(actions)}
    sales = [
        (
            action_indexes[sale.action],
            sale.person,
            sale.touched_at,
            # A sale dated by its day may seem to come before its lead, or after the window.
            min(sale.moment - sale.touched_at, campaign.attribution_days * DAY),
            sale.units / money.UNITS_PER_AMOUNT if sale.currency == currency else np.nan,
            sale.person in known,
        )
        for sale in won
        if sale.person > 0
    ]
    return SalesArrays(
        actions=actions,
        sales=np.array(sales, dtype=np.float64).reshape(-1, 6),
        known=np.array([(action_indexes[action], at) for action, at in known.values()], dtype=np.float64).reshape(
            -1, 2
        ),
        currency=currency,
        first_lead=first_lead,
        last_lead=last_lead,
        as_of=as_of,
        waiting_for=waiting_for,
        baseline=history.compute_baseline(first_lead, campaign.attribution_days * DAY, demo_id)
        if won and first_lead
        else None,
        simulated=simulated,
        without_form=Counter(sale.action for sale in won if sale.person < 0),
        with_visit=sum(sale.probability is not None for sale in won),
        weighted=_compute_weighted_sums(won),
    )


def update_recent_leads(stored: SalesArrays, campaign: Campaign, since: float) -> SalesArrays:
    """Return what `build_arrays` would, given that only leads from the Unix time `since` on have changed."""
    recent = _load_known_leads(campaign, {None, campaign.pk if stored.simulated else None}, since)
    actions = list(dict.fromkeys([*stored.actions, *(action for action, _ in recent.values())]))
    rows = np.array([(actions.index(action), at) for action, at in recent.values()], np.float64).reshape(-1, 2)
    sales = stored.sales.copy()
    _, people, touched_times, _, _, are_known = sales.T
    are_known[touched_times >= since] = np.isin(people[touched_times >= since], list(recent))
    newest = Lead.objects.filter(campaign=campaign).aggregate(at=Max("created_at"))["at"]
    return replace(
        stored,
        actions=actions,
        sales=sales,
        known=np.concatenate([stored.known[stored.known[:, 1] < since], rows]),
        last_lead=max(stored.last_lead or 0, newest.timestamp()) if newest else stored.last_lead,
    )


def _load_known_leads(campaign: Campaign, demo_ids: set[int | None], since: float) -> dict[int, tuple[str, float]]:
    """Return the action and the time of each known lead from the Unix time `since` on, by lead id."""
    erased = ErasedKnownLead.objects.filter(campaign=campaign, at__gte=since)
    known = {pk: (action, at) for pk, action, at in erased.values_list("pk", "action", "at")}
    leads = Lead.objects.filter(campaign=campaign, created_at__gte=datetime.fromtimestamp(since, UTC))
    for demo_id in demo_ids:
        known |= {lead.pk: (lead.action, lead.at) for lead in history.find_known_leads(leads, demo_id)}
    return known


def _compute_weighted_sums(won: list[Any]) -> dict[str, list[float]]:
    sums: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    buyers = Counter((sale.action, sale.person, sale.probability) for sale in won if sale.probability)
    for (action, _, probability), sale_count in buyers.items():
        sums[action][0] += sale_count / probability
        sums[action][1] += sale_count / probability**2
        sums[action][2] += (sale_count / probability) ** 2
    return sums
