import io
from datetime import date
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command

from harness.campaigns import make_campaign
from landing.sales.models import Spend
from landing.sales.selectors import get_spend
from tests.support.staff import signed_in

GOOGLE = "Day,Campaign,Currency code,Cost\n2026-03-02,Spring,USD,60\n2026-03-03,Spring,USD,10"
META = "Reporting starts,Reporting ends,Campaign name,Amount spent (USD)\n2026-03-02,2026-03-02,spring,40"
PLAIN = "date,utm_campaign,spend,currency\n"


@pytest.fixture
def import_spend(campaign, tmp_path):
    def run_import(text, *arguments):
        path, output = tmp_path / "spend.csv", io.StringIO()
        path.write_text(text)
        call_command("import_spend", campaign.slug, path, *arguments, stdout=output)
        return output.getvalue()

    return run_import


def get_total(campaign):
    return get_spend(campaign.pk).get(None, {})


def test_spend_is_summed_by_dimension_and_date_range(campaign, import_spend):
    assert "70.00 USD from 2026-03-02 to 2026-03-03" in import_spend(GOOGLE)
    import_spend(META)
    import_spend(PLAIN + "2026-03-03,print,5,EUR")
    assert get_total(campaign) == {"USD": 110, "EUR": 5}
    assert get_spend(campaign.pk, by="source") == {"ads": {"USD": 70}, "meta": {"USD": 40}, "": {"EUR": 5}}
    assert get_spend(campaign.pk, end=date(2026, 3, 2), by="utm_campaign") == {"spring": {"USD": 100}}
    assert get_spend(campaign.pk, start=date(2026, 3, 3), by="date") == {date(2026, 3, 3): {"USD": 10, "EUR": 5}}
    assert get_total(make_campaign("other")) == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (GOOGLE, {"USD": 110}),
        (GOOGLE.replace("Spring,USD,60", "SPRING,USD,65"), {"USD": 115}),
        (GOOGLE.replace("60", "0"), {"USD": 50}),
        (GOOGLE.replace("USD", "EUR"), {"USD": 40, "EUR": 70}),
        ("Day,Currency code,Cost\n2026-03-02,USD,61", {"USD": 111}),
        (PLAIN + "2026-03-02,spring,101,USD", {"USD": 111}),
        ("date,platform,utm_campaign,spend\n2026-03-02,Facebook,spring,41", {"USD": 111}),
    ],
)
def test_importing_again_corrects_and_never_doubles(campaign, import_spend, text, expected):
    import_spend(GOOGLE), import_spend(META)
    assert "It replaces" in import_spend(text, "--dry-run") and get_total(campaign) == {"USD": 110}
    for _ in range(2):
        import_spend(text)
        assert get_total(campaign) == expected
    import_spend(GOOGLE), import_spend(META)
    assert get_total(campaign) == {"USD": 110}


def test_an_invalid_file_changes_nothing(campaign, import_spend):
    with pytest.raises(CommandError, match="Line 3: 'lots'"):
        import_spend(PLAIN + "2026-03-02,spring,5,USD\n2026-03-03,spring,lots,USD")
    assert not Spend.objects.exists()


def test_spend_is_entered_corrected_and_deleted_in_the_admin(campaign, editor):
    url = f"/admin/sales/spend/?campaign={campaign.pk}"
    form_data = {"date": "2026-03-01", "end_date": "2026-03-03", "utm_campaign": "<b>", "currency": "eur"}
    for amount in ("90", "100"):
        page = editor.post(url, form_data | {"amount": amount}, follow=True).text
        assert get_total(campaign) == {"EUR": Decimal(amount)}
    assert "It replaces 90.00 EUR" in page and "33.34 EUR" in page and "<b>" not in page

    invalid = editor.post(url, form_data | {"amount": "-1", "end_date": "2026-02-01", "currency": "XQZ"})
    assert set(invalid.context["form"].errors) == {"amount", "end_date", "currency"}
    assert signed_in("Viewer").post(url, {"delete": "all"}).status_code == 403

    editor.post(url, {"delete": Spend.objects.latest("date").pk})
    editor.post(f"{url}&start=2026-03-02", {"delete": "all"})
    assert get_total(campaign) == {"EUR": Decimal("33.33")}


def format_google_export(name, amounts):
    rows = (f"2026-03-{day:02},{name},USD,{amount}" for day, amount in enumerate(amounts, 1))
    return "\n".join(["Day,Campaign,Currency code,Cost", *rows])


def test_a_renamed_ad_campaign_counts_once(campaign, import_spend):
    import_spend(format_google_export("Spring", ["10.25", "11.50", "12.00", "3.00"]))
    output = import_spend(format_google_export("Spring 2026", ["10.25", "11.50", "12.00", "13.25", "3.00"]))
    assert "Spring is now called Spring 2026" in output
    assert get_spend(campaign.pk, by="utm_campaign") == {"spring 2026": {"USD": 50}}


@pytest.mark.parametrize("amounts", [["50", "50", "50"], ["49.99", "49.99"], ["33.33", "33.33", "33.34"], ["12.34"]])
def test_ad_campaigns_with_equal_budgets_both_count(campaign, import_spend, amounts):
    for name in ("Spring", "Autumn"):
        import_spend(format_google_export(name, amounts))
    assert get_total(campaign) == {"USD": 2 * sum(map(Decimal, amounts))}
