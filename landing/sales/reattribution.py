"""Attributes sales again after a change to leads, visits or a campaign's settings."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.db.models import Exists, Max, Min, OuterRef, Q

from landing.campaigns.models import Campaign
from landing.core import clock
from landing.leads.models import Lead
from landing.rewards.models import Visit, VisitAggregate
from landing.sales import locks, records, writer
from landing.sales.attribution import Touchpoint, find_lead_touchpoints, get_company_domain, load_lead_touchpoints
from landing.sales.models import Buyer, ChangedLead, CompanyLead, Sale, SalesSyncState, Summary


def apply_pending_changes(*, wait: bool) -> None:
    with locks.acquire_lock("reattribution", wait=wait) as is_acquired:
        if is_acquired:
            _apply_setting_changes()
            _apply_lead_changes()
            _apply_new_visits()
            # The sales of a deleted campaign may match another.
            orphans = Sale.objects.filter(campaign=None, status__in=Sale.Status.values, action__gt="")
            _reattribute_sales(orphans.values_list("pk", flat=True))


def _reattribute_sales(pks: Iterable[int]) -> None:
    """Most attributions do not change, so they are compared first, without the lock."""
    changed_pks = []
    for batch in locks.iterate_batches(sorted(set(pks))):
        sales = records.load_records(Sale.objects.filter(pk__in=batch))
        changed_pks += [old.pk for old, new in zip(sales, writer.reattribute_records(sales), strict=True) if old != new]
    for batch in locks.iterate_write_batches(changed_pks):
        with locks.lock_sales() as campaign_ids:
            writer.reattribute_sales(batch, campaign_ids)


def _apply_setting_changes() -> None:
    applied_rules = dict(Summary.objects.values_list("pk", "rules"))
    for pk, days, by_domain in Campaign.objects.values_list("pk", "attribution_days", "match_domain"):
        rules = f"{days} {by_domain}"
        if applied_rules.get(pk) == rules:
            continue
        with locks.lock_sales():
            pass  # Waits for any batch that was attributed under the old settings, so that it is found below.
        leads = Lead.objects.filter(campaign=pk)
        if by_domain:
            missing = leads.exclude(Exists(CompanyLead.objects.filter(lead=OuterRef("pk"))))
            for batch in locks.iterate_write_batches(list(missing.values_list("pk", flat=True))):
                with locks.lock_sales():
                    _index_company_leads(load_lead_touchpoints(Lead.objects.filter(pk__in=batch)))
        first_lead = leads.aggregate(at=Min("created_at"))["at"]
        first_visit = VisitAggregate.objects.filter(campaign=pk).aggregate(at=Min("start"))["at"]
        if starts := [at for at in (first_lead and first_lead.timestamp(), first_visit) if at is not None]:
            _reattribute_sales(Sale.objects.filter(until__gte=min(starts)).values_list("pk", flat=True))
        with locks.lock_sales() as campaign_ids:
            if Campaign.objects.filter(pk=pk).exists():
                Summary.objects.update_or_create(campaign_id=pk, defaults={"rules": rules})
                campaign_ids.add(pk)


def _index_company_leads(leads: Sequence[Touchpoint]) -> None:
    CompanyLead.objects.filter(lead__in=[lead.pk for lead in leads]).delete()
    CompanyLead.objects.bulk_create(
        CompanyLead(lead_id=lead.pk, campaign_id=lead.campaign, domain=domain, at=lead.at)
        for lead in leads
        if lead.is_accepted and (domain := get_company_domain(lead.address))
    )


def _apply_lead_changes() -> None:
    for batch in locks.iterate_write_batches(list(ChangedLead.objects.values_list("pk", "lead"))):
        changed = Lead.objects.filter(pk__in=[lead for _, lead in batch])
        is_old = Q(created_at__lt=clock.get_datetime() - timedelta(seconds=locks.NEW_LEAD_SECONDS))
        # Under the lock, a sale is either stored and found here, or comes later and finds the lead itself.
        with locks.lock_sales(is_shared=changed.filter(is_old).exists()) as campaign_ids:
            leads = load_lead_touchpoints(changed)
            # A lead decides whether the same person's later leads count as known, in any campaign.
            same_people = find_lead_touchpoints("normalized_email", {lead.address for lead in leads})
            campaign_ids.update(lead.campaign for lead in same_people)
            by_domain = set(Campaign.objects.filter(match_domain=True).values_list("pk", flat=True))
            # An indexed lead is kept up to date even while its campaign does not match by domain.
            CompanyLead.objects.filter(lead__in=[lead.pk for lead in leads if not lead.is_accepted]).delete()
            company_leads = [lead for lead in leads if lead.campaign in by_domain]
            _index_company_leads(company_leads)
        _reattribute_sales([*_find_sales_of_leads(leads), *_find_sales_of_companies(company_leads)])
        ChangedLead.objects.filter(pk__in=[pk for pk, _ in batch]).delete()


def _find_sales_of_leads(leads: Sequence[Touchpoint]) -> list[int]:
    by_id = Q(visitor__in=[lead.visitor for lead in leads if lead.visitor]) | Q(lead__in=[lead.pk for lead in leads])
    buyers = Buyer.objects.filter(address__in=[lead.address for lead in leads])
    return [*buyers.values_list("sale", flat=True), *Sale.objects.filter(by_id).values_list("pk", flat=True)]


def _find_sales_of_companies(leads: Sequence[Touchpoint]) -> list[int]:
    domains = {get_company_domain(lead.address) for lead in leads} - {""}
    if not domains:
        return []
    later_buyers = Buyer.objects.filter(sale__until__gte=min(lead.at for lead in leads))
    return [
        sale for sale, address in later_buyers.values_list("sale", "address") if get_company_domain(address) in domains
    ]


def _apply_new_visits() -> None:
    """A visit waits in Redis for a moment, so its sale may be stored first.

    Each visit is processed twice, because one with a lower id may be committed later.
    """
    state = SalesSyncState.objects.first()
    last_visit_id = Visit.objects.aggregate(last_visit_id=Max("pk"))["last_visit_id"] or 0
    if state is None or state.last_processed_visit_id == last_visit_id:
        return
    if Sale.objects.filter(visitor__gt="").exists():
        visitors = Visit.objects.filter(pk__gt=state.last_processed_visit_id).values("visitor")
        _reattribute_sales(Sale.objects.filter(visitor__in=visitors, probability=None).values_list("pk", flat=True))
    SalesSyncState.objects.update(last_processed_visit_id=state.last_seen_visit_id, last_seen_visit_id=last_visit_id)
