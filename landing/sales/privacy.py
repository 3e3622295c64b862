"""Exports and erases one person's data in sales and contacts. Amounts and attributions stay."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from landing.core import clock
from landing.jobs.models import Job
from landing.leads.models import Lead
from landing.sales import history, locks, records, tombstones
from landing.sales.models import Buyer, Contact, Correction, ErasedKnownLead, Sale, Upload


def collect_personal_data(address: str) -> dict[str, Any]:
    """A deal's other contacts are other people, and are left out."""
    visitors = set(Lead.objects.filter(normalized_email=address).values_list("visitor", flat=True))
    contacts = Contact.objects.filter(address=address).order_by("known_since")
    return {
        "sales": [
            _serialize_sale(sale) for sale in _find_sales(address, visitors).select_related("campaign").order_by("pk")
        ],
        "contacts": [{"known_since": contact.known_since.isoformat()} for contact in contacts],
        "former_sales": [_serialize_sale(correction.sale) for correction in _find_corrections(address, visitors)],
    }


def _serialize_sale(sale: Sale) -> dict[str, Any]:
    return {
        "source": sale.source,
        "id": sale.deal_id,
        "status": sale.status,
        "amount": str(sale.amount),
        "currency": sale.currency,
        "date": sale.day and sale.day.isoformat(),
        "campaign": sale.campaign and sale.campaign.slug,
    }


def _find_sales(address: str, visitors: set[str]) -> QuerySet[Sale]:
    sale_ids = list(Buyer.objects.filter(address=address).values_list("sale", flat=True))
    return Sale.objects.filter(Q(pk__in=sale_ids) | Q(visitor__in=visitors - {""}))


def _find_corrections(address: str, visitors: set[str]) -> list[Correction]:
    """Return the undo records that would restore the person to a deal."""
    rows: QuerySet[Any] = Correction.objects.filter(buyers__isnull=False)
    matches = [
        pk
        for pk, buyers in rows.values_list("pk", "buyers")
        if address in buyers["addresses"] or (buyers["visitor"] and buyers["visitor"] in visitors)
    ]
    return list(Correction.objects.filter(pk__in=matches).select_related("sale"))


def erase_personal_data(leads: list[Lead], address: str | None) -> None:
    """Call it before the leads are deleted. Without `address` they have only expired, and their sales are kept."""
    with locks.lock_sales():
        matches = Lead.objects.filter(pk__in=[lead.pk for lead in leads])
        demo_ids = {lead.campaign_id if lead.is_simulated else None for lead in leads}
        known = {lead for demo in demo_ids for lead in history.find_known_leads(matches, demo)}
        rows = (
            ErasedKnownLead(person=lead.pk, campaign_id=lead.campaign, action=lead.action, at=lead.at) for lead in known
        )
        ErasedKnownLead.objects.bulk_create(rows, ignore_conflicts=True)
        if address:
            _erase_person(address, {lead.visitor for lead in leads} - {""})
    if address:
        transaction.on_commit(_delete_uploads)


def _erase_person(address: str, visitors: set[str]) -> None:
    sales = records.load_records(_find_sales(address, visitors))
    # On a deal with no other contact, the visitor id identifies this person too.
    visitors |= {sale.data.visitor for sale in sales if sale.data.addresses == (address,)} - {""}
    _find_sales(address, visitors).update(erased=True)
    Sale.objects.filter(visitor__in=visitors).update(visitor="")
    Buyer.objects.filter(address=address).delete()
    Contact.objects.filter(address=address).delete()
    for correction in _find_corrections(address, visitors):
        before: Any = correction.buyers
        others = [other for other in before["addresses"] if other != address]
        visitor = before["visitor"] if others and before["visitor"] not in visitors else ""
        Correction.objects.filter(pk=correction.pk).update(buyers={"addresses": others, "visitor": visitor})
        Sale.objects.filter(pk=correction.sale_id).update(erased=True)
    tombstones.create_tombstones([address, *visitors], clock.get_timestamp())


def _delete_uploads() -> None:
    """Delete all uploads: a workbook cannot be searched quickly, and any file can be uploaded again."""
    for upload in Upload.objects.all():
        upload.delete_with_file()
    # A parse error may quote one of its rows.
    failed_jobs = Job.objects.filter(kind__startswith="sales.", state=Job.State.FAILED)
    failed_jobs.update(
        result={"summary": "The reason was deleted, because a person who may have been in it was erased."}
    )
