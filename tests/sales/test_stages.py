import io

import pytest
from django.core.management import CommandError, call_command

from harness.campaigns import make_campaign
from landing.leads.models import Lead
from landing.sales import deal_stages, locks, reattribution, rollback
from landing.sales.models import Import, Sale
from landing.sales.services import build_deal, record_deals
from tests.sales.factories import build_csv, format_row, get_time, make_lead, record_sale


def get_stages():
    reattribution.apply_pending_changes(wait=True)
    deal_stages.apply_stage_updates()
    return list(Lead.objects.order_by("pk").values_list("stage", flat=True))


@pytest.fixture
def import_file(tmp_path):
    def run_import(command, content, *arguments):
        (path := tmp_path / "file.csv").write_bytes(content)
        call_command(command, path, *arguments, stdout=(output := io.StringIO()))
        return output.getvalue()

    return run_import


def test_stage_follows_the_deals(campaign):
    make_lead(campaign)
    record_deals("crm", [build_deal("1", None, emails=["ann@example.com"], status="open")])
    assert get_stages() == ["qualified"]
    for status, expected in [("won", "won"), ("refunded", "lost"), ("failed", "new"), ("lost", "lost")]:
        record_sale("ann@example.com", id="1", status=status)
        assert get_stages() == [expected]
    record_sale("ann@example.com", id="2")
    assert get_stages() == ["won"]


def test_stage_updates_wait_for_a_running_import(campaign, monkeypatch):
    make_lead(campaign)
    record_sale("ann@example.com")
    with monkeypatch.context() as patch:
        patch.setattr(locks, "is_locked", lambda name: name == "import")
        assert get_stages() == ["new"]
    assert get_stages() == ["won"]


def test_undone_import_restores_the_stage(campaign, import_file):
    make_lead(campaign), make_lead(campaign, "bob@example.com")
    import_file("import_sales", build_csv([format_row("1"), format_row("2", "bob@example.com", "70", status="open")]))
    assert get_stages() == ["won", "qualified"]
    assert Sale.objects.get(status="open").amount == 70
    rollback.undo_import(Import.objects.get().pk)
    assert get_stages() == ["new", "new"]


def test_hubspot_export_with_both_columns(campaign, import_file):
    make_lead(campaign), make_lead(campaign, "bob@example.com"), make_lead(make_campaign("other"))
    content = b"""Record ID,Email,Lead Status,Lifecycle Stage,Create Date
1,ann@example.com,In Progress,Sales Qualified Lead,2025-01-01
2,bob@example.com,Unqualified,Lead,2025-01-01"""
    assert "The file names 3 leads" in import_file("import_stages", content, "--dry-run")
    assert get_stages() == ["new"] * 3
    import_file("import_stages", content, "--campaign", campaign.slug)
    assert get_stages() == ["qualified", "disqualified", "new"]


def test_edited_lead_export_changes_only_the_named_lead(campaign, import_file):
    make_lead(campaign), make_lead(make_campaign("other"))
    call_command("export_leads", campaign.slug, stdout=(output := io.StringIO()))
    import_file("import_stages", output.getvalue().replace(",new", ",Qualified").encode())
    assert get_stages() == ["qualified", "new"]


def test_conflicting_rows_need_dates(campaign, import_file):
    lead = make_lead(campaign)
    with pytest.raises(CommandError, match=r"Line 3: .* on line 2"):
        import_file("import_stages", b"email,stage\nann@example.com,won\nann@example.com,lost")
    import_file(
        "import_stages", b"email,stage,date\nann@example.com,won,2025-03-09 12:00Z\nann@example.com,lost,2025-03-02"
    )
    assert lead.stage_changes.values_list("stage", "at").get() == ("won", get_time(8))
