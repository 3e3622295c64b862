"""A later file corrects stored sales, asks, or adds new ones. It never counts a sale twice."""

import pytest
from django.core.management import CommandError
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from landing.sales import rollback
from landing.sales.models import Import, Sale
from tests.sales.factories import dump_sales, format_row

REPORT = ["ann@,70,2025-03-02", "bo@,20,2025-03-05", "cy@,10,2025-03-09"]


def build_file(rows, header="email,amount,date"):
    return "\n".join([header, *rows]).replace("@", "@example.com").encode()


def get_amounts():
    return sorted(sale.amount for sale in Sale.objects.filter(status="won"))


def assert_undo_restores(expected):
    rollback.undo_import(Import.objects.filter(state="done").latest("pk").pk)
    assert dump_sales() == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["ann@,75,2025-03-02", *REPORT[1:]], [10, 20, 75]),
        ([REPORT[0], "bo@,20,2025-03-07", REPORT[2]], [10, 20, 70]),
        ([*REPORT, "ann@,75,2025-03-02"], [10, 20, 70, 75]),
        ([REPORT[2], "ann@,70,2025-04-02"], [10, 20, 70, 70]),
        ([row.replace("-03-", "-04-") for row in REPORT], [10, 10, 20, 20, 70, 70]),
    ],
    ids=["new amount", "new date", "second purchase", "rolling report", "next month"],
)
def test_a_report_without_ids(import_sales, rows, expected):
    import_sales(build_file(REPORT))
    before = dump_sales()
    for _ in range(2):
        import_sales(build_file(rows))
        assert get_amounts() == expected
    assert_undo_restores(before)


@pytest.mark.parametrize(
    ("rows", "updated", "added"),
    [
        (["ann@,75,2025-03-02"], [10, 20, 75], [10, 20, 70, 75]),
        ([REPORT[0], "bo@,25,2025-03-07", REPORT[2]], [10, 25, 70], [10, 20, 25, 70]),
        ([REPORT[0], "bob@,20,2025-03-05", REPORT[2]], [10, 20, 70], [10, 20, 20, 70]),
        (["ann@,70,2025-03-20", *REPORT[1:]], [10, 20, 70], [10, 20, 70, 70]),
    ],
    ids=["alone in its file", "new amount and date", "new buyer", "first deal redated"],
)
def test_an_ambiguous_row_stores_nothing_until_it_is_resolved(import_sales, rows, updated, added):
    import_sales(build_file(REPORT))
    before = dump_sales()
    with pytest.raises(CommandError, match=r"Line \d.*may be a correction.*--on-conflict"):
        import_sales(build_file(rows))
    assert dump_sales() == before and Import.objects.count() == 1
    for policy, expected in (("update", updated), ("add", added)):
        import_sales(build_file(rows), "--on-conflict", policy)
        import_sales(build_file(rows))
        assert get_amounts() == expected
        assert_undo_restores(before)


def test_a_report_is_recognized_with_and_without_its_ids(import_sales):
    refund = "ann@,-5,2025-03-10"
    import_sales(build_file([*REPORT, refund]))
    import_sales(build_file([f"D{n},{row}" for n, row in enumerate([*REPORT, refund])], "id,email,amount,date"))
    import_sales(build_file(REPORT[::-1]))
    assert {sale.deal_id: sale.amount for sale in Sale.objects.all()} == {"D0": 65, "D1": 20, "D2": 10}


def test_the_same_id_and_buyer_is_corrected_whatever_else_changes(import_sales):
    import_sales([format_row(1)])
    import_sales([format_row(1, amount="250", day=20)])
    assert get_amounts() == [250]


def test_monthly_files_that_each_count_from_one_are_asked_about(import_sales):
    march, april = ([format_row(1, day=day), format_row(2, "bo@example.org", day=day)] for day in (1, 32))
    import_sales(march)
    with pytest.raises(CommandError, match="1 other row"):
        import_sales(april)
    for rows, arguments in ((april, ["--on-conflict", "add"]), (march, []), (april, [])):
        import_sales(rows, *arguments)
        assert get_amounts() == [100] * 4


def test_an_export_is_recognized_under_another_id_column(import_sales):
    header, row = "Name,Id,Email,Financial Status,Total,Paid at,Lineitem name", "ann@,paid,70,2025-03-02 10:15:07,Desk"
    import_sales(build_file([f"#1,5412370000001,{row}"], header))
    import_sales(build_file([f"#1,5.41237E+12,{row}"], header), "--column", "id=Name")
    assert get_amounts() == [70]


LINE_ITEMS = build_file(
    [
        "7,a,ann@,sam@,30,10,2025-03-02,2025-01-02",
        "7,b,ann@,sam@,30,20,2025-03-02,2025-01-02",
        "8,c,bo@,sam@,5,5,2025-03-04,2025-01-04",
    ],
    "Nr,Item,Buyer,Owner,Sum,Cost,Closed,Opened",
)
RIGHT_MAPPING = {"id": "Nr", "email": "Buyer", "amount": "Sum", "date": "Closed"}
MAPPINGS = st.fixed_dictionaries(
    {
        "id": st.sampled_from(["Item", ""]),
        "email": st.sampled_from(["Buyer", "Owner"]),
        "amount": st.sampled_from(["Sum", "Cost"]),
        "date": st.sampled_from(["Closed", "Opened"]),
    }
)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(MAPPINGS, min_size=1, max_size=2))
def test_a_corrected_mapping_replaces_the_earlier_import(import_sales, wrong_mappings):
    with transaction.atomic():
        for mapping in [*wrong_mappings, RIGHT_MAPPING]:
            before = dump_sales()
            totals = import_sales(LINE_ITEMS, *(f"--column={field}={header}" for field, header in mapping.items()))
            assert (totals["sales"], totals["revenue"]) == (len(get_amounts()), str(sum(get_amounts())))
        assert {sale.deal_id: sale.amount for sale in Sale.objects.filter(status="won")} == {"7": 30, "8": 5}
        assert_undo_restores(before)
        transaction.set_rollback(True)
