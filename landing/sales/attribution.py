"""Attributes sales to a lead, or else to a visit. This module only reads."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC
from operator import attrgetter
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import QuerySet

from landing.campaigns.models import Campaign
from landing.campaigns.models.variant import build_action_name
from landing.core import bulk, prepared
from landing.core.emails import get_email_domain, is_free_mail
from landing.leads.models import Lead
from landing.rewards.models import Visit
from landing.rewards.periods import DAY
from landing.sales.locks import iterate_batches
from landing.sales.models import Sale
from landing.sales.records import UNMATCHED, Attribution, DealData

Rule = Sale.Rule

_LEAD_FIELDS = (
    *("created_at", "pk", "campaign", "revision__variant", "revision__baseline_number", "combination"),
    *("visitor", "normalized_email", "status"),
)

# A large company may have thousands of leads, so the database picks the first of each window from its index.
_FIRST_COMPANY_LEAD_SQL = """
WITH queries (sale_index, campaign, company, since, until) AS (VALUES {})
SELECT sale_index, (
    SELECT lead_id FROM sales_companylead
    WHERE campaign_id = queries.campaign AND domain = queries.company AND at BETWEEN queries.since AND queries.until
    ORDER BY at LIMIT 1
) FROM queries
"""


class Touchpoint(NamedTuple):
    """A lead or a visit."""

    at: float
    pk: int
    campaign: int
    action: str
    visitor: str
    address: str = ""
    is_accepted: bool = True
    probability: float | None = None


def load_lead_touchpoints(leads: QuerySet[Lead]) -> list[Touchpoint]:
    return _build_touchpoints(leads.values_list(*_LEAD_FIELDS))


def find_lead_touchpoints(field: str, values: Collection[str], **lookups: Any) -> list[Touchpoint]:
    lookups[f"{field}__in"] = sorted(values)
    return _build_touchpoints(prepared.select_rows(Lead, _LEAD_FIELDS, **lookups)) if values else []


def _build_touchpoints(rows: Iterable[Any]) -> list[Touchpoint]:
    """A time without a zone is in UTC."""
    return [
        Touchpoint(
            at.replace(tzinfo=UTC).timestamp(),
            pk,
            campaign,
            build_action_name(variant, baseline, combination),
            visitor,
            address,
            status == "accepted",
        )
        for at, pk, campaign, variant, baseline, combination, visitor, address, status in rows
    ]


def get_company_domain(address: str) -> str:
    """Return the address's domain, or "" for a free-mail provider."""
    domain = get_email_domain(address)
    return "" if is_free_mail(domain) else domain


def attribute_sales(sales: Sequence[DealData], demo_id: int | None) -> list[Attribution]:
    """Return an attribution for each sale. With `demo_id`, only that campaign's simulated leads match.

    A real sale can match a simulated lead, so that a file can be tried on a demo campaign.
    """
    return _Attributor(sales, demo_id).get_attributions() if sales else []


class _Attributor:
    def __init__(self, sales: Sequence[DealData], demo_id: int | None) -> None:
        self.sales, self.demo_id = sales, demo_id
        campaign_filter, lead_filter = ({"pk": demo_id}, {"is_simulated": True}) if demo_id else ({}, {})
        rules = prepared.select_rows(Campaign, ("pk", "attribution_days", "match_domain"), **campaign_filter)
        self.windows = {pk: days * DAY for pk, days, _ in rules}
        self.domain_campaign_ids = [pk for pk, _, by_domain in rules if by_domain]
        visitors = {sale.visitor for sale in sales if sale.visitor}
        emails = {address for sale in sales for address in sale.addresses}
        self.leads_by_address = _group_touchpoints(
            find_lead_touchpoints("normalized_email", emails, **lead_filter), "address"
        )
        self.leads_by_visitor = _group_touchpoints(find_lead_touchpoints("visitor", visitors, **lead_filter), "visitor")
        self.visits = _group_touchpoints(self._load_visits(visitors) if visitors else [], "visitor")

    def get_attributions(self) -> list[Attribution]:
        buyer_leads = [self._find_buyer_lead(sale) for sale in self.sales]
        company_leads = self._find_company_leads([index for index, lead in enumerate(buyer_leads) if lead is None])
        attributions = []
        for index, (sale, lead) in enumerate(zip(self.sales, buyer_leads, strict=True)):
            if lead:
                attributions.append(
                    self._attribute_to_lead(sale, lead, Rule.EMAIL if lead.address in sale.addresses else Rule.VISITOR)
                )
            elif index in company_leads:
                attributions.append(self._attribute_to_lead(sale, company_leads[index], Rule.DOMAIN))
            else:
                attributions.append(self._attribute_to_visit(sale))
        return attributions

    def _load_visits(self, visitors: set[str]) -> list[Touchpoint]:
        """Visits have no `is_simulated` flag. A demo's count as simulated unless the visitor has a real lead."""
        if self.demo_id:
            real_leads = Lead.objects.filter(visitor__in=visitors, is_simulated=False)
            visitors = visitors - set(real_leads.values_list("visitor", flat=True))
        visits = Visit.objects.filter(visitor__in=visitors)
        rows = visits.values_list("at", "pk", "campaign", "action", "visitor", "probability")
        return [Touchpoint(*row[:5], probability=row[5]) for row in rows]

    def _is_in_window(self, sale: DealData, touchpoint: Touchpoint) -> bool:
        if sale.at is None or sale.until is None or touchpoint.campaign not in self.windows:
            # CRMs often leave an open deal's close date empty.
            return sale.status == Sale.Status.OPEN and touchpoint.campaign in self.windows
        return sale.at - self.windows[touchpoint.campaign] <= touchpoint.at <= sale.until

    def _find_buyer_lead(self, sale: DealData) -> Touchpoint | None:
        """Return the earliest among each contact's last lead before the sale."""
        leads = [lead for address in sale.addresses for lead in self.leads_by_address.get(address, ())]
        leads += self.leads_by_visitor.get(sale.visitor, ())
        if not leads:
            return None
        last_by_address = {
            lead.address: lead for lead in sorted(leads) if lead.is_accepted and self._is_in_window(sale, lead)
        }
        return min(last_by_address.values(), default=None)

    def _find_company_leads(self, indexes: list[int]) -> dict[int, Touchpoint]:
        queries = [
            (index, campaign, domain, sale.at - self.windows[campaign], sale.until)
            for campaign in self.domain_campaign_ids
            for index in indexes
            if (sale := self.sales[index]).at is not None
            for domain in set(map(get_company_domain, sale.addresses)) - {""}
        ]
        matches: list[tuple[int, int]] = []
        with connection.cursor() as cursor:
            for batch in iterate_batches(queries):
                statement = _FIRST_COMPANY_LEAD_SQL.format(", ".join(["(%s, %s, %s, %s, %s)"] * len(batch)))
                cursor.execute(statement, [value for row in batch for value in row])
                matches += [row for row in cursor.fetchall() if row[1]]
        candidates = Lead.objects.filter(is_simulated=bool(self.demo_id))
        matched = (
            load_lead_touchpoints(bulk.filter_by_ids(candidates, "pk", {pk for _, pk in matches})) if matches else []
        )
        leads = {lead.pk: lead for lead in matched if lead.is_accepted}
        # Latest first, so that each sale ends up with its earliest.
        return dict(sorted(((index, leads[pk]) for index, pk in matches if pk in leads), reverse=True))

    def _attribute_to_lead(self, sale: DealData, lead: Touchpoint, rule: Rule) -> Attribution:
        probabilities = (
            visit.probability for visit in self.visits.get(sale.visitor, ()) if visit.action == lead.action
        )
        return Attribution(lead.campaign, lead.action, rule.value, lead.pk, lead.pk, lead.at, next(probabilities, None))

    def _attribute_to_visit(self, sale: DealData) -> Attribution:
        if sale.visitor not in self.visits:
            return UNMATCHED
        leads = [*self.leads_by_visitor.get(sale.visitor, ())]
        leads += [lead for address in sale.addresses for lead in self.leads_by_address.get(address, ())]
        held_campaign_ids = {lead.campaign for lead in leads if not lead.is_accepted}
        visits = [
            visit
            for visit in self.visits[sale.visitor]
            if visit.campaign not in held_campaign_ids and self._is_in_window(sale, visit)
        ]
        if not visits:
            return UNMATCHED
        visit = max(visits)
        return Attribution(visit.campaign, visit.action, Rule.VISIT.value, None, -visit.pk, visit.at, visit.probability)


def _group_touchpoints(touchpoints: list[Touchpoint], field: str) -> dict[str, list[Touchpoint]]:
    groups, key = defaultdict(list), attrgetter(field)
    for touchpoint in touchpoints:
        groups[key(touchpoint)].append(touchpoint)
    return groups
