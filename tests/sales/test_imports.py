import multiprocessing
import os
import signal
import threading
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, connections, transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from landing.core import throttling
from landing.sales import locks, parsers, rollback, tasks
from landing.sales.imports import Importer
from landing.sales.models import Buyer, Contact, Correction, Import, Sale
from tests.sales.factories import build_csv, dump_sales, format_row, make_lead, record_sale
from tests.support.visitors import Visitor


def undo_last_import():
    rollback.undo_import(Import.objects.filter(state="done").latest("pk").pk)


def get_revenue():
    return sum(sale.amount for sale in Sale.objects.filter(status="won"))


def test_the_totals_cover_won_deals_net_of_refunds_matched_or_not(import_sales, campaign):
    make_lead(campaign)
    rows = [
        format_row(1, "Ann@Example.com ", "0.10"),
        format_row(2, "bo@example.org", "5.20", refunded="5"),
        format_row(3, status="lost"),
    ]
    expected = {"sales": 2, "revenue": "0.30", "matched": 1, "unmatched": 1, "skipped": 1}
    assert import_sales(rows, "--dry-run") == expected
    assert not Sale.objects.exists() and not Import.objects.exists()
    assert import_sales(rows) == expected
    before = dump_sales()
    assert import_sales(rows) == expected and dump_sales() == before and len(before) == 3


def test_currencies_are_never_added(import_sales):
    totals = import_sales(
        [format_row(1, amount="€5"), format_row(2, amount="7"), format_row(3, amount="1")], "--currency", "chf"
    )
    assert totals["revenue_by_currency"] == {"CHF": "8.00", "EUR": "5.00"} and "revenue" not in totals


def test_a_won_sale_with_no_amount_is_reported(run_command):
    assert "Counted as 0: 1 won sale with no amount." in run_command(
        "import_sales", [format_row(1, amount=""), format_row(2)]
    )


def test_a_file_with_no_deals_has_no_revenue(import_sales):
    assert import_sales([]) == {"sales": 0, "revenue": "0.00", "matched": 0, "unmatched": 0, "skipped": 0}


@pytest.mark.parametrize(
    "later, expected_revenue", [({"refunded": "30"}, 70), ({"refunded": "100"}, 0), ({"status": "lost", "day": 9}, 0)]
)
def test_an_old_file_does_not_revert_a_refund_or_a_loss_and_reports_what_is_stored(
    import_sales, run_command, later, expected_revenue
):
    import_sales([format_row(1)])
    import_sales([format_row(1, **later)])
    assert (Sale.objects.count(), get_revenue()) == (1, expected_revenue)
    assert Decimal(import_sales([format_row(1)])["revenue"]) == get_revenue() == expected_revenue
    assert "Refunded or lost since, and kept so: 1 sale" in run_command("import_sales", [format_row(1)])
    import_sales([format_row(1)], "--on-conflict", "update")
    assert get_revenue() == 100
    undo_last_import(), undo_last_import()
    assert get_revenue() == 100


def test_an_amount_can_be_corrected_back(import_sales):
    for amount in (900, 90, 900):
        assert Decimal(import_sales([format_row(1, amount=amount)])["revenue"]) == get_revenue() == amount


@pytest.mark.parametrize("id", [1, 77, ""])
def test_refund_rows_in_later_files_count_once_each(import_sales, id):
    sales = [format_row(1), format_row(2, "bo@example.org")]
    march, april = format_row(id, amount="-30", day=5), format_row(id and id + (id > 1), amount="-20", day=40)
    steps = [
        (sales, 200),
        ([march], 170),
        ([march], 170),
        ([march, april], 150),
        ([*sales, format_row(3, day=50)], 250),
    ]
    for rows, expected_revenue in [*steps, ([*sales, march], 250), ([*sales, march, april], 250), ([april], 250)]:
        assert import_sales(rows, "--dry-run")["skipped"] == import_sales(rows)["skipped"] == 0
        assert get_revenue() == expected_revenue
    for expected_revenue in (150, 170, 200):
        undo_last_import()
        assert get_revenue() == expected_revenue


def test_a_refund_row_finds_its_own_sale_or_is_listed(import_sales, run_command):
    import_sales([format_row(1, amount="40"), format_row(2, day=2), format_row(3, "bo@example.org", refunded="10")])
    refunds = [
        format_row(8, amount="-40", day=3),
        format_row(9, "bo@example.org", "-10", day=3),
        format_row(2, "cy@example.net", "-5"),
    ]
    printed = run_command("import_sales", refunds)
    assert "Skipped line 4: A refund of 5.00 USD that no stored sale covers." in printed
    expected_revenue = [(sale.status, sale.amount) for sale in Sale.objects.order_by("deal_id")]
    assert expected_revenue == [("refunded", 0), ("won", 100), ("won", 90)]
    assert import_sales([format_row(2, amount="-5", day=3)], "--source", "other")["skipped"] == 1


def test_unrelated_files_that_both_count_from_one_are_kept_apart_and_each_is_corrected(import_sales):
    shop, crm = (
        [format_row(1), format_row(2, "bo@example.org")],
        [format_row(1, "cy@example.net", "7"), format_row(2, "di@example.net", "8")],
    )
    import_sales(shop), import_sales(crm), import_sales(shop), import_sales(crm)
    assert (Sale.objects.count(), get_revenue()) == (4, 215)
    import_sales([format_row(2, "di@example.net", "8", refunded="3"), format_row(3, "ed@example.net", "1")])
    assert (Sale.objects.count(), get_revenue()) == (5, 213)


def test_a_named_source_decides_which_deal_is_meant(import_sales):
    import_sales([format_row(1)], "--source", "shop")
    import_sales([format_row(1)], "--source", "crm")
    import_sales([format_row(1, "bo@example.org", "5", day=20)], "--source", "crm")
    assert {sale.source: sale.amount for sale in Sale.objects.all()} == {"shop": 100, "crm": 5}


@pytest.mark.parametrize(
    "rows, arguments, message",
    [
        ([format_row(1, amount="5"), format_row(2, amount="lots")], [], "Line 3: 'lots'"),
        (["1,ann@example.com,5,3/4/2025,won,"], [], "3/4/2025.*--date-order"),
        ([format_row(1, amount="1.200")], [], "1.200.*--decimal-mark"),
        (b"\x89PNG\r\n\x1a\n\0\0", [], "Nothing was imported"),
        ([format_row(1, amount="5")], ["--column", "amount"], "FIELD=HEADER"),
        ([format_row(1, amount="5")], ["--source", " "], "source's name"),
    ],
)
def test_a_bad_file_changes_nothing(import_sales, rows, arguments, message):
    import_sales([format_row(1)])
    before = dump_sales()
    with pytest.raises(CommandError, match=message):
        import_sales(rows, *arguments)
    assert dump_sales() == before and Import.objects.count() == 1


def test_an_import_is_undone_only_after_those_that_build_on_it(run_command):
    first = run_command("import_sales", [format_row(1)]).split()[-1]
    second = run_command("import_sales", [format_row(1), format_row(2)]).split()[-1]
    with pytest.raises(CommandError, match=f"Undo import {second} first"):
        call_command("undo_import", first)
    with pytest.raises(CommandError, match="no import 0"):
        call_command("undo_import", 0)
    for number, expected_revenue in ((second, 1), (second, 1), (first, 0)):
        call_command("undo_import", number)
        assert Sale.objects.count() == Buyer.objects.count() == expected_revenue


def test_a_correction_that_was_repeated_and_undone_can_be_made_again(import_sales):
    refund = [format_row(1, refunded="30")]
    import_sales([format_row(1)]), import_sales(refund), import_sales(refund)
    undo_last_import()
    import_sales(refund)
    assert get_revenue() == 70


def test_undoing_leaves_later_api_changes(import_sales):
    import_sales([format_row(1), format_row(2)], "--source", "crm")
    record_sale("ann@example.com", id="1", amount="5")
    undo_last_import()
    assert get_revenue() == 5


deals = st.tuples(
    st.sampled_from(["ann@example.com", "bo@example.org", ""]),
    st.sampled_from(["5", "7.25"]),
    st.sampled_from([-3, 2]),
    st.sampled_from(["won", "won", "lost"]),
)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.dictionaries(st.integers(1, 4), deals, min_size=1), min_size=1, max_size=4), st.booleans())
def test_imports_match_their_dry_runs_repeat_harmlessly_and_undo_exactly(import_sales, campaign, files, named):
    with transaction.atomic():
        make_lead(campaign)
        history, source = [], ["--source", "crm"] if named else ["--on-conflict", "update"]
        for file in files:
            rows, before = [format_row(id, *deal) for id, deal in file.items()] + [format_row(9)], dump_sales()
            dry_run_totals = import_sales(rows, "--dry-run", *source)
            assert dump_sales() == before and import_sales(rows, *source) == dry_run_totals
            assert Decimal(dry_run_totals["revenue"]) == 100 + sum(
                Decimal(d[1]) for d in file.values() if d[3] == "won"
            )
            after = dump_sales()
            import_sales(rows, *source)
            assert dump_sales() == after
            history += [before] * (after != before)
        for before in reversed(history):
            undo_last_import()
            assert dump_sales() == before
        assert not Correction.objects.exists()
        transaction.set_rollback(True)


def test_contacts_keep_their_earliest_date_and_can_be_undone(run_command):
    assert "1 new" in run_command("import_contacts", b"email,since\nann@example.com,2024-05-01")
    assert "1 new, 1 listed already" in run_command("import_contacts", b"ANN@example.com\nbo@example.org")
    assert "Dry run" in run_command("import_contacts", b"cy@example.org", "--dry-run")
    run_command("import_contacts", b"ann@example.com", "--known-since", "2020-01-01")
    assert Contact.objects.earliest("known_since").known_since.year == 2020
    undo_last_import(), undo_last_import()
    assert [(item.address, item.known_since.year) for item in Contact.objects.all()] == [("ann@example.com", 2024)]


def import_in_small_batches(monkeypatch, progress):
    monkeypatch.setattr(locks, "BATCH_SIZE", 3)
    monkeypatch.setattr(throttling, "MAX_TRANSACTION_SECONDS", 0)
    file = parsers.parse_sales(
        build_csv([format_row(number, amount="1") for number in range(9)]), parsers.ParseOptions()
    )
    Importer("sales.csv", progress=progress).import_sales(file, "crm")


def run_until_killed(work):
    """Run `work` in a subprocess, and kill it at its second progress report."""
    connections.close_all()
    process = multiprocessing.get_context("fork").Process(
        target=work, args=[lambda done, total: done > 3 and os.kill(os.getpid(), signal.SIGKILL)]
    )
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


@pytest.mark.django_db(transaction=True)
def test_a_killed_import_is_rolled_back_and_a_killed_undo_is_finished(import_sales, monkeypatch):
    import_sales([format_row(1), format_row(8)], "--source", "crm")
    before = dump_sales()
    run_until_killed(lambda progress: import_in_small_batches(monkeypatch, progress))
    assert dump_sales() != before
    with rollback.acquire_import_lock():
        assert dump_sales() == before and Import.objects.latest("pk").state == "interrupted"

    import_in_small_batches(monkeypatch, rollback.ignore_progress)
    assert get_revenue() == 9
    run_until_killed(lambda progress: rollback.undo_import(Import.objects.latest("pk").pk, progress))
    with rollback.acquire_import_lock():
        assert dump_sales() == before and Import.objects.latest("pk").state == "undone"


@pytest.mark.django_db(transaction=True)
def test_the_periodic_task_rolls_back_an_import_that_nobody_is_running(import_sales):
    import_sales([format_row(1)])
    Import.objects.update(state="running")
    tasks.roll_back_interrupted_imports()
    assert not dump_sales()


def test_an_import_that_fails_halfway_changes_nothing(db, monkeypatch):
    with pytest.raises(ZeroDivisionError):
        import_in_small_batches(monkeypatch, lambda done, total: 1 / (done - 6))
    assert not dump_sales()


@pytest.mark.django_db(transaction=True)
def test_leads_are_stored_during_an_import_and_the_periodic_task_does_not_roll_it_back(campaign, monkeypatch):
    def submit_lead(done):
        Visitor(campaign).submit(f"p{done}@example.com")
        tasks.roll_back_interrupted_imports()
        connection.close()

    def submit_between_batches(done, total):
        thread = threading.Thread(target=submit_lead, args=[done])
        thread.start()
        thread.join()

    import_in_small_batches(monkeypatch, submit_between_batches)
    assert (campaign.leads.count(), get_revenue()) == (3, 9)
