from django.apps import apps
from django.utils import timezone

from landing.campaigns.models import Campaign
from landing.leads import privacy, retention
from landing.sales import deal_stages, reattribution, rollback
from landing.sales.models import Import, Sale
from landing.sales.services import build_deal, record_deals
from tests.sales.factories import format_row, make_lead, record_sale


def dump_tables():
    return str([list(model.objects.values()) for model in apps.get_app_config("sales").get_models()])


def get_attributions():
    reattribution.apply_pending_changes(wait=True)
    deal_stages.apply_stage_updates()
    return list(Sale.objects.order_by("pk").values_list("campaign", "action", "units"))


def test_an_export_has_the_persons_sales_and_not_their_colleagues(campaign, run_command):
    lead = make_lead(campaign)
    record_sale("ann@example.com", "bo@example.com", id="shared")
    record_sale(visitor_id=lead.visitor, id="by-id")
    record_sale("bo@example.com", id="other")
    run_command("import_contacts", b"ann@example.com")
    found = privacy.collect_person_data("Ann@example.com")
    assert [sale["id"] for sale in found["sales"]] == ["shared", "by-id"] and len(found["contacts"]) == 1
    assert "bo@" not in str(found)


def test_erasure_leaves_the_amounts_and_no_file_or_undo_brings_the_person_back(campaign, run_command, import_sales):
    lead = make_lead(campaign)
    first = [format_row(1), format_row(2, "ann@example.com;bo@example.com"), format_row(3)]
    import_sales(first)
    import_sales([format_row(3, "cy@example.com")], "--source", "file")
    record_sale(visitor_id=lead.visitor)
    run_command("import_contacts", b"ann@example.com")
    before = get_attributions()

    privacy.erase_person("ann@example.com")
    assert get_attributions() == before and "bo@example.com" in dump_tables()
    assert "ann@" not in dump_tables() and lead.visitor not in dump_tables()

    rollback.undo_import(Import.objects.filter(kind="sales").latest("pk").pk)
    import_sales(first)
    import_sales([format_row(1, refunded="40"), format_row(4)])
    assert "1 who had been erased" in run_command("import_contacts", b"ann@example.com")
    assert "ann@" not in dump_tables()
    assert get_attributions()[0] == (campaign.pk, lead.revision.action, 600_000) and len(get_attributions()) == 5


def test_a_buyer_who_was_never_a_lead_can_be_erased_and_can_buy_again(db):
    record_sale("ann@example.com")
    privacy.erase_person("ann@example.com")
    assert "ann@" not in dump_tables()
    record_deals("crm", [build_deal("new", timezone.now(), emails=["ann@example.com"])])
    assert [sale["id"] for sale in privacy.collect_person_data("ann@example.com")["sales"]] == ["new"]


def test_an_expired_lead_leaves_its_sale_credited(campaign):
    make_lead(campaign)
    record_sale("ann@example.com")
    before = get_attributions()
    Campaign.objects.update(retention_days=30)
    assert retention.delete_expired_leads(timezone.now(), 60) == 1
    assert get_attributions() == before == [(campaign.pk, before[0][1], 1_000_000)]
