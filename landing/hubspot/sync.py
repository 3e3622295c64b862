"""Pulls lifecycle stages and deals from HubSpot.

A cycle has three phases of many pages. `Destination.sync_state` is saved after each page, so a cycle resumes after a
failure or at the end of a task's time.
"""

import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from decimal import Decimal, InvalidOperation
from typing import Any

from django.db.models import Min

from landing.core import clock
from landing.core.emails import normalize_email
from landing.core.signing import compute_digest
from landing.delivery.exceptions import DeliveryError, ThrottledError
from landing.delivery.models import Destination
from landing.hubspot.client import BATCH_SIZE, CONTACTS, DEALS, RATE_LIMIT_WINDOW_SECONDS, CrmObject, HubSpotClient
from landing.hubspot.models import ContactLink
from landing.leads.models import Lead
from landing.leads.stages.services import StageUpdate, report_stages
from landing.sales.models import Sale
from landing.sales.parsers import Deal
from landing.sales.parsers.limits import MAX_AMOUNT
from landing.sales.records import load_records
from landing.sales.services import build_deal, record_deals

SYNC_INTERVAL_SECONDS = 600
MAX_DELETED_BATCH_SIZE = 5  # A larger batch in which no deal exists belongs to another HubSpot account.
OVERLAP_SECONDS = 900  # Each cycle rereads this much, because search results lag behind edits.

_STAGE_PROPERTIES = ("lifecyclestage", "hs_lead_status")
_EMAIL_PROPERTIES = ("email", "hs_additional_emails")
_DEAL_PROPERTIES = (
    *("amount", "amount_in_home_currency", "deal_currency_code"),
    *("closedate", "hs_is_closed", "hs_is_closed_won"),
)


def sync_destination(destination: Destination, deadline: float) -> None:
    """Continue or start a cycle if one is due, until `deadline` on the monotonic clock."""
    row = Destination.objects.filter(pk=destination.pk)
    try:
        _Sync(destination).run_cycle(deadline)
    except DeliveryError as error:
        row.update(sync_error=str(error))
        if isinstance(error, ThrottledError):
            pause = timedelta(seconds=min(error.retry_after_seconds or RATE_LIMIT_WINDOW_SECONDS, 3600))
            row.update(paused_until=clock.get_datetime() + pause)


class _Sync:
    def __init__(self, destination: Destination) -> None:
        self._destination, self._client = destination, HubSpotClient(destination.secrets["token"])
        self._source = destination.config["sales_source"]
        self._campaign_ids = sorted(destination.campaigns.values_list("pk", flat=True))
        self._leads = Lead.objects.filter(campaign__in=self._campaign_ids, is_simulated=False)

    def run_cycle(self, deadline: float) -> None:
        destination, now = self._destination, clock.get_timestamp()
        row, state = Destination.objects.filter(pk=destination.pk), destination.sync_state
        # With other campaigns, settings or another account, everything since the first lead is read again.
        scope = compute_digest("hubspot", repr((self._campaign_ids, destination.config, destination.secrets["token"])))
        if state.get("scope") != scope:
            if not (first_lead_at := self._leads.aggregate(at=Min("created_at"))["at"]):
                return
            state = {"scope": scope, "since": first_lead_at.timestamp() - OVERLAP_SECONDS}
        elif "phase" not in state and 0 <= now - state["started_at"] < SYNC_INTERVAL_SECONDS:
            return
        if "phase" not in state:
            state |= {"phase": 0, "after_id": "0", "started_at": now}
        phases = (self._pull_stages, self._pull_deals, self._retire_deleted_deals)
        while state["phase"] < len(phases):
            if time.monotonic() > deadline:
                return
            after_id = phases[state["phase"]](state["since"], state["after_id"])
            state |= {"after_id": after_id} if after_id else {"phase": state["phase"] + 1, "after_id": "0"}
            row.update(sync_state=state)
        state = {"scope": scope, "since": state["started_at"] - OVERLAP_SECONDS, "started_at": state["started_at"]}
        row.update(sync_state=state, sync_error="", synced_at=clock.get_datetime())

    # Each phase processes one page, and returns the id to continue after, or None at its end.

    def _pull_stages(self, since: float, after_id: str) -> str | None:
        contacts, has_more = self._client.search_modified(CONTACTS, since, after_id, _EMAIL_PROPERTIES)
        contact_ids = {email: contact["id"] for contact in contacts for email in _get_emails(contact)}
        leads_by_contact = defaultdict(set)
        for pk, created_at, email in self._leads.filter(normalized_email__in=contact_ids).values_list(
            "pk", "created_at", "normalized_email"
        ):
            leads_by_contact[contact_ids[email]].add((pk, created_at))
        links = ContactLink.objects.filter(contact_id__in=[contact["id"] for contact in contacts])
        links = links.filter(lead__campaign__in=self._campaign_ids)
        for contact_id, pk, created_at in links.values_list("contact_id", "lead", "lead__created_at"):
            leads_by_contact[contact_id].add((pk, created_at))
        updates = []
        for contact in self._client.read_objects(CONTACTS, list(leads_by_contact), history=_STAGE_PROPERTIES):
            for pk, created_at in leads_by_contact[contact["id"]]:
                if stage := _get_stage(contact, created_at):
                    updates.append(StageUpdate(pk, *stage))
        report_stages(updates, "hubspot")
        return contacts[-1]["id"] if has_more else None

    def _pull_deals(self, since: float, after_id: str) -> str | None:
        deals, has_more = self._client.search_modified(DEALS, since, after_id, _DEAL_PROPERTIES)
        contact_ids = self._client.read_deal_contact_ids(deal["id"] for deal in deals)
        unique_ids = {contact_id for ids in contact_ids.values() for contact_id in ids}
        contacts = self._client.read_objects(CONTACTS, unique_ids, _EMAIL_PROPERTIES)
        emails = defaultdict(list, {contact["id"]: _get_emails(contact) for contact in contacts})
        links = ContactLink.objects.filter(contact_id__in=unique_ids, lead__campaign__in=self._campaign_ids)
        for contact_id, email in links.values_list("contact_id", "lead__normalized_email"):
            emails[contact_id].append(email)  # The contact's address may have been edited.
        buyers = {deal_id: [email for pk in ids for email in emails[pk]] for deal_id, ids in contact_ids.items()}
        record_deals(self._source, [self._convert_deal(deal, buyers.get(deal["id"], [])) for deal in deals])
        return deals[-1]["id"] if has_more else None

    def _retire_deleted_deals(self, since: float, after_id: str) -> str | None:
        """Mark deleted and merged deals as lost: a search does not report them. Those of a file are not checked."""
        sales = Sale.objects.filter(source=self._source, demo=None, imported=None, pk__gt=int(after_id))
        sales = sales.filter(status__in=[Sale.Status.WON, Sale.Status.OPEN], deal_id__regex=r"^[0-9]+$")
        deal_ids = dict(sales.order_by("pk").values_list("pk", "deal_id")[:BATCH_SIZE])
        existing = {deal["id"] for deal in self._client.read_objects(DEALS, deal_ids.values())}
        if not existing and len(deal_ids) > MAX_DELETED_BATCH_SIZE:
            existing = set(deal_ids.values())
        deleted = Sale.objects.filter(pk__in=[pk for pk, deal_id in deal_ids.items() if deal_id not in existing])
        lost_deals = [
            build_deal(r.deal_id, r.data.day, currency=r.data.currency, emails=r.data.addresses, status="lost")
            for r in load_records(deleted)
        ]
        record_deals(self._source, lost_deals)
        return str(max(deal_ids)) if len(deal_ids) == BATCH_SIZE else None

    def _convert_deal(self, deal: CrmObject, emails: list[str]) -> Deal:
        values = deal["properties"]
        status = "won" if values.get("hs_is_closed_won") == "true" else "open"
        status = "lost" if status == "open" and values.get("hs_is_closed") == "true" else status
        at = datetime.fromisoformat(
            deal["createdAt"] if status == "open" else values.get("closedate") or deal["updatedAt"]
        ).astimezone(UTC)
        amount, currency = _parse_amount(values.get("amount")), values.get("deal_currency_code")
        if (home_amount := _parse_amount(values.get("amount_in_home_currency"))) and home_amount != amount:
            amount, currency = home_amount, None
        # A close date is often picked as a day, so its time says nothing about the order of lead and sale.
        return build_deal(
            deal["id"],
            at.date(),
            amount,
            currency or self._destination.config["currency"],
            emails=emails,
            status=status,
        )


def _get_emails(contact: CrmObject) -> list[str]:
    text = ";".join(contact["properties"].get(name) or "" for name in _EMAIL_PROPERTIES)
    return [normalize_email(email) for email in text.split(";") if "@" in email]


def _get_stage(contact: CrmObject, lead_created_at: datetime) -> tuple[str, datetime] | None:
    """Return the stage name and its time. A stage from before the lead, such as an old customer's, is ignored."""
    latest: dict[str, Any] = {}
    for name, history in contact.get("propertiesWithHistory", {}).items():
        changes = [(datetime.fromisoformat(change["timestamp"]), change["value"]) for change in history]
        if changes and max(changes)[0] >= lead_created_at:
            latest[name] = max(changes)
    stage, status = latest.get("lifecyclestage"), latest.get("hs_lead_status")
    # The lifecycle has no disqualified stage. A later move past "lead" supersedes the status.
    if status and status[1] == "UNQUALIFIED" and (not stage or stage[0] <= status[0] or stage[1] == "lead"):
        stage = status
    return (stage[1], stage[0]) if stage else None


def _parse_amount(text: str | None) -> Decimal:
    try:
        amount = Decimal(text or 0)
    except InvalidOperation:
        return Decimal(0)
    return amount if amount.is_finite() and 0 < amount < MAX_AMOUNT else Decimal(0)
