import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.campaigns import make_campaign
from landing.campaigns.models import Campaign, Revision
from landing.leads import review
from landing.leads.models import Lead
from landing.rewards.models import Visit
from landing.sales import history, reattribution
from landing.sales.models import Sale
from tests.sales.factories import format_row, get_time, make_lead, record_sale
from tests.support.visitors import Visitor, process_pending_events


def get_attributed_leads():
    reattribution.apply_pending_changes(wait=True)
    return [sale.lead for sale in Sale.objects.order_by("pk")]


def update_campaign(campaign, **settings):
    Campaign.objects.filter(pk=campaign.pk).update(**settings)


def test_a_sale_60_days_later_goes_to_the_variant_that_was_shown(campaign, import_sales):
    lead = make_lead(campaign, key="b")
    shown = lead.revision.action
    lead.revision.variant.add_revision(Revision(headline="Another idea"), reset_baseline=True)
    import_sales([format_row(1, day=60)])
    assert Sale.objects.values_list("lead", "action").get() == (lead.pk, shown)


@pytest.mark.parametrize(
    "given, sold", [("ann@example.com", "Ann@Example.com "), ("José@münchen.example", "josé@xn--mnchen-3ya.example")]
)
def test_an_address_matches_however_it_is_spelled(campaign, import_sales, given, sold):
    Visitor(campaign).submit(given)
    Lead.objects.update(created_at=get_time(0))
    assert import_sales([format_row(1, sold)])["matched"] == 1


@pytest.mark.parametrize("day, matched", [(-2, 0), (0, 1), (180, 1), (182, 0)])
def test_a_sale_counts_from_the_day_of_the_lead_to_the_end_of_the_window(campaign, import_sales, day, matched):
    make_lead(campaign)
    assert import_sales([format_row(1, day=day)])["matched"] == matched


def test_a_person_in_several_campaigns_is_credited_once_to_the_last(campaign):
    leads = [make_lead(item, day=day) for day, item in enumerate([campaign, make_campaign("b"), make_campaign("c")])]
    record_sale("ann@example.com", day=1.5)
    assert get_attributed_leads() == [leads[1]]
    leads[1].campaign.leads.all().delete()
    leads[1].campaign.delete()
    assert get_attributed_leads() == [leads[0]]


def test_a_deal_with_several_contacts_goes_to_its_earliest_lead(campaign):
    make_lead(campaign, day=2)
    first = make_lead(campaign, "bo@example.com", day=1, key="b")
    record_sale("ann@example.com", "bo@example.com", "cy@example.com", day=3)
    assert get_attributed_leads() == [first]


def test_a_visitor_id_finds_the_lead_under_another_address(campaign):
    lead = make_lead(campaign)
    assert record_sale("billing@example.org", visitor_id=lead.visitor).record.attribution.rule == "visitor"
    assert get_attributed_leads() == [lead]


def test_a_sale_finds_a_visit_that_is_counted_after_it(campaign):
    Visitor(campaign).open()
    process_pending_events()
    visit = Visit.objects.get()
    Visit.objects.all().delete()
    assert not record_sale(visitor_id=visit.visitor).record.attribution.campaign_id
    visit.at = get_time(0).timestamp()
    visit.save()
    assert get_attributed_leads() == [None]
    assert Sale.objects.values_list("campaign", "action", "rule").get() == (campaign.pk, visit.action, "visit")


def test_a_lead_that_comes_later_or_is_reviewed_moves_the_credit(campaign):
    record_sale("ann@example.com")
    assert get_attributed_leads() == [None]
    lead = make_lead(campaign)
    assert get_attributed_leads() == [lead]
    review.review_leads("spam", Lead.objects.all())
    assert get_attributed_leads() == [None]
    review.review_leads("release", Lead.objects.all())
    assert get_attributed_leads() == [lead]


def test_a_new_window_applies_to_the_sales_that_are_stored(campaign):
    lead = make_lead(campaign)
    record_sale("ann@example.com", day=200)
    for days, expected in ((365, lead), (30, None)):
        update_campaign(campaign, attribution_days=days)
        assert get_attributed_leads() == [expected]


def test_a_company_domain_matches_only_where_asked_and_never_free_mail(campaign):
    first, own = make_lead(campaign, "ann@acme.example"), make_lead(campaign, "bo@acme.example", day=0.5)
    make_lead(campaign, "cy@gmail.com")
    for buyer in ("boss@ACME.example", "bo@acme.example", "di@gmail.com", "ed@later.example"):
        record_sale(buyer)
    assert get_attributed_leads() == [None, own, None, None]
    update_campaign(campaign, match_domain=True)
    assert get_attributed_leads() == [first, own, None, None]
    later = make_lead(campaign, "flo@later.example")
    assert get_attributed_leads() == [first, own, None, later]
    review.review_leads("spam", Lead.objects.filter(pk=first.pk))
    assert get_attributed_leads() == [own, own, None, later]
    update_campaign(campaign, match_domain=False)
    assert get_attributed_leads() == [None, own, None, None]


def test_known_contacts_come_from_a_list_earlier_sales_and_earlier_leads(campaign, run_command):
    run_command("import_contacts", b"email,since\nlisted@example.com,2024-01-01\nlisted-later@example.com,2026-01-01")
    record_sale("buyer@example.com", day=-9)
    record_sale("later-buyer@example.com", day=9)
    make_lead(make_campaign("earlier"), "lead@example.com", day=-9)
    for name in ("listed", "listed-later", "buyer", "later-buyer", "lead", "new"):
        make_lead(campaign, f"{name}@example.com")
    known = {lead.address.split("@")[0] for lead in history.find_known_leads(campaign.leads.all(), None)}
    assert known == {"listed", "buyer", "lead"}


EMAILS = ["ann@acme.example", "bo@acme.example", "cy@other.example", "di@gmail.com", "ed@gmail.com"]


@st.composite
def event_sequences(draw):
    """Leads and sales, in the order in which they are stored. No two leads have the same time."""
    pairs = draw(st.lists(st.tuples(st.sampled_from(EMAILS), st.booleans()), unique=True, max_size=6))
    leads = [("lead", *pair, draw(st.integers(0, 20)) + number / 16) for number, pair in enumerate(pairs)]
    sale = st.tuples(st.just("sale"), st.sets(st.sampled_from(EMAILS), max_size=2), st.integers(0, 30))
    return draw(st.permutations(leads + draw(st.lists(sale, min_size=1, max_size=4))))


def find_expected_lead(leads, buyers, day):
    in_window = [lead for lead in leads if get_time(day - 10) <= lead.created_at <= get_time(day)]
    in_window.sort(key=lambda lead: lead.created_at)
    last = {lead.normalized_email: lead for lead in in_window if lead.normalized_email in buyers}
    companies = {buyer.split("@")[1] for buyer in buyers} - {"gmail.com"}
    colleagues = [
        lead for lead in in_window if lead.campaign.match_domain and lead.normalized_email.split("@")[1] in companies
    ]
    return min(last.values() or colleagues, key=lambda lead: lead.created_at, default=None)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(event_sequences())
def test_the_credits_follow_the_rules_in_whatever_order_things_arrive(db, redis, events):
    with transaction.atomic():
        campaigns = [make_campaign(f"c{by}", "a", attribution_days=10, match_domain=bool(by)) for by in (0, 1)]
        leads, sales = [], []
        for kind, *arguments in events:
            if kind == "lead":
                leads.append(make_lead(campaigns[arguments[1]], arguments[0], arguments[2]))
            else:
                sales.append(arguments)
                record_sale(*arguments[0], day=arguments[1])
                get_attributed_leads()
        assert get_attributed_leads() == [find_expected_lead(leads, *sale) for sale in sales]
        transaction.set_rollback(True)
