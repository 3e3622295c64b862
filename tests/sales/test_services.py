from landing.sales.models import Sale
from tests.sales.factories import make_lead, record_sale


def test_a_deal_is_stored_once_and_corrected_in_place(campaign):
    lead = make_lead(campaign)
    changes = [record_sale("Ann@Example.com ", id="1", amount=amount).change for amount in ("100", "100", "60.50")]
    assert changes == ["created", "unchanged", "corrected"]
    sale = Sale.objects.get()
    assert (sale.lead, sale.action, str(sale.amount)) == (lead, lead.revision.action, "60.50")
