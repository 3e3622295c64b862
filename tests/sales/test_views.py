import io
import re

import pytest
import xlsxwriter
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from harness.campaigns import make_campaign
from landing.jobs.models import Job
from landing.jobs.services import run_job
from landing.leads import privacy
from landing.sales import parsers
from landing.sales.models import Contact, Import, Sale, Upload
from landing.sales.parsers import previews
from tests.sales.factories import build_csv, format_row, make_lead, record_sale
from tests.support.staff import signed_in

UNMAPPED_FILE = b"Kunde;Summe;Tag\nann@example.com;1.200,50;3/4/2025\n"
UNMAPPED_FORM_DATA = {"column_email": "0", "column_amount": "1", "column_date": "2", "currency": "EUR"}


@pytest.fixture
def editor(db, redis):
    return signed_in("Editor")


def upload_file(client, data, path="/admin/sales/upload/"):
    return client.post(path, {"file": ContentFile(data, "sales.csv")})["Location"]


def submit_mapping(client, url, **form_data):
    """Submit the form as a browser would, with `form_data` changed, and return the page after its job."""
    form = client.get(url).context["form"]
    return run_jobs(client, client.post(url, {field.name: field.value() or "" for field in form} | form_data))


def run_jobs(client, response):
    if response.status_code == 200:
        return response
    for job in Job.objects.filter(state="queued"):
        run_job(job.pk, job.attempts)
    return client.get(response["Location"])


def test_a_file_is_previewed_checked_imported_and_undone(editor, campaign):
    make_lead(campaign)
    url = upload_file(editor, build_csv([format_row(1), format_row(2, "bo@example.org", "50.25")]))
    stored_name = Upload.objects.get().file.name
    preview = editor.get(url).text
    assert "bo@example.org" in preview and "Automatic: amount" in preview

    summary = "2 won sales worth 150.25 USD: 1 matched, 1 unmatched."
    assert summary in submit_mapping(editor, url, check="").text
    assert not Sale.objects.exists() and not Import.objects.exists()
    assert summary in submit_mapping(editor, url).text
    assert Sale.objects.count() == 2 and not default_storage.exists(stored_name)
    assert "no longer kept" in editor.get(url, follow=True).text

    undo = re.search(r'href="([^"]+/undo/)"', editor.get("/admin/sales/imports/").text)[1]
    assert summary in editor.get(undo).text and Sale.objects.count() == 2
    assert "is undone" in run_jobs(editor, editor.post(undo)).text
    assert not Sale.objects.exists()
    assert "nothing to undo" in editor.post(undo, follow=True).text


def test_a_parse_error_links_to_its_field_and_the_mapping_is_saved(editor):
    url = upload_file(editor, UNMAPPED_FILE)
    assert "Please choose a column for: Email, Amount, Date" in editor.get(url).text
    response = submit_mapping(editor, url, **UNMAPPED_FORM_DATA, source="shop")
    assert "3/4/2025" in response.text and f'href="{url}"' in response.text and not Sale.objects.exists()
    assert list(editor.get(url).context["form"].errors) == ["date_order"]
    assert "1,200.50 EUR" in submit_mapping(editor, url, date_order="dmy").text

    url = upload_file(editor, UNMAPPED_FILE.replace(b"ann", b"bo"))
    assert "remembered" in editor.get(url).text
    assert "1,200.50 EUR" in submit_mapping(editor, url).text
    assert sorted((sale.source, sale.day.month) for sale in Sale.objects.all()) == [("file", 4), ("shop", 4)]


def test_a_sheet_can_be_chosen(editor):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, amount in (("March", 3), ("April", 4)):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["email", "amount", "date"])
            sheet.write_row(1, 0, ["ann@example.com", amount, "2025-03-02"])
    assert "4.00 USD" in submit_mapping(editor, upload_file(editor, file.getvalue()) + "?sheet=April").text


def test_a_double_click_starts_one_job(editor):
    url, form_data = upload_file(editor, build_csv([format_row(1)])), {"currency": "USD", "time_zone": "UTC"}
    assert editor.post(url, form_data)["Location"] == editor.post(url, form_data)["Location"]


@pytest.mark.parametrize(
    "form_data",
    [{"currency": "XQZ"}, {"time_zone": "../x"}, {"source": "s" * 101}, {"column_id": "99"}, {"won": "\0"}],
)
def test_an_invalid_setting_is_shown_at_its_field(editor, form_data):
    response = submit_mapping(editor, upload_file(editor, build_csv([format_row(1)])), **form_data)
    assert list(response.context["form"].errors) == list(form_data) and not Job.objects.exists()


@pytest.mark.parametrize("data, query", [(b"PK\3\4 broken", ""), (b"\n\n", ""), (UNMAPPED_FILE, "?encoding=none")])
def test_a_file_that_cannot_be_read_says_so_and_can_be_discarded(editor, data, query):
    url = upload_file(editor, data) + query
    assert editor.get(url).context["error_message"]
    editor.post(url, {"discard": ""})
    assert not Upload.objects.exists()


def test_an_empty_or_oversized_file_is_not_kept(editor, monkeypatch):
    monkeypatch.setattr(parsers, "MAX_BYTES", 10)
    for data, message in ((b"", "is empty"), (UNMAPPED_FILE, "Split it")):
        assert message in editor.post("/admin/sales/upload/", {"file": ContentFile(data, "x.csv")}).text
    assert not Upload.objects.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_preview_needs_only_the_start_of_a_file(monkeypatch, encoding):
    data = ("\ufeff" + build_csv([format_row(number, "josé@example.com") for number in range(200)]).decode()).encode(
        encoding
    )
    monkeypatch.setattr(previews, "PREVIEW_BYTES", 1000)
    start = parsers.read_preview_bytes(io.BytesIO(data))
    assert len(start) <= 1000 and parsers.build_preview(start, parsers.ParseOptions()) == parsers.build_preview(
        data, parsers.ParseOptions()
    )


def test_contacts_are_uploaded_and_listed(editor):
    url = upload_file(editor, b"Ann@Example.com\nbo@example.org\n", "/admin/sales/upload/contacts/")
    assert "2 contacts: 2 new" in submit_mapping(editor, url, known_since="2024-05-06").text
    assert {contact.known_since.year for contact in Contact.objects.all()} == {2024}
    get_listed = editor.get("/admin/sales/contacts/?q=ANN").text
    assert "ann@example.com" in get_listed and "bo@example.org" not in get_listed


def test_an_erasure_deletes_uploads_and_errors_that_quote_them(editor, django_capture_on_commit_callbacks):
    url = upload_file(
        editor,
        build_csv([format_row(1), format_row(2) + ",a cell too many"]).replace(b"\n2", b"\n" + b"\n" * 200 + b"2"),
    )
    job = run_jobs(editor, editor.post(url, {"currency": "USD", "time_zone": "UTC"}))
    assert "ann@example.com" in job.text
    with django_capture_on_commit_callbacks(execute=True):
        privacy.erase_person("ann@example.com")
    assert not Upload.objects.exists() and "ann@example.com" not in str(list(Job.objects.values()))


def test_unmatched_sales_are_listed_with_their_reasons(editor, campaign):
    lead = make_lead(campaign)
    make_lead(campaign, "held@example.com", status="held")
    record_sale("ann@example.com", id="matched")
    record_sale("ann@example.com", id="early", day=-5)
    record_sale("ann@example.com", id="late", day=400)
    record_sale("held@example.com", id="held")
    record_sale("<b>@example.com", id="stranger", currency="EUR")
    record_sale(id="nameless")
    record_sale("ann@example.com", id="lost", status="lost")

    def get_listed(query):
        return {item.sale.deal_id: item.reason for item in editor.get(f"/admin/sales/sale/?{query}").context["rows"]}

    assert get_listed("show=unmatched") == {
        "early": "The lead came after the sale",
        "late": "The lead is older than the window",
        "held": "The lead is unconfirmed, held or spam",
        "stranger": "No lead matches the buyer",
        "nameless": "It names no buyer",
    }
    assert set(get_listed("show=not-won")) == {"lost"}
    assert set(get_listed(f"lead__id__exact={lead.pk}")) == {"matched", "lost"}
    assert set(get_listed("q=HELD@")) == set(get_listed("q=held")) == {"held"}
    assert get_listed("imported=" + "9" * 30) == get_listed("campaign__id__exact=x") == {}
    record_sale("made-up@example.com", amount="7", demo=make_campaign("demo", is_demo=True))
    page = editor.get("/admin/sales/sale/").text
    assert "made-up@" not in page and "made-up@" not in editor.get("/admin/sales/sale/?show=all").text
    simulated = editor.get("/admin/sales/sale/?show=simulated").text
    assert "made-up@" in simulated and "Simulated: <strong>7.00 USD" in simulated and "held@" not in simulated
    assert "100.00 EUR and 500.00 USD" in page and "Guide: Variant a" in page and "<b>@" not in page


def test_the_largest_amounts_add_up_exactly(editor, import_sales):
    import_sales([format_row(number, amount="9999999999999.99") for number in range(100)])
    assert "999,999,999,999,999.00 USD" in editor.get("/admin/sales/sale/").text


def test_a_viewer_sees_nothing_and_an_upload_is_its_owners(editor, import_sales):
    import_sales([format_row(1)])
    url, viewer = upload_file(editor, UNMAPPED_FILE), signed_in("Viewer")
    undo = f"/admin/sales/imports/{Import.objects.get().pk}/undo/"
    for path in ("/admin/sales/sale/", "/admin/sales/contacts/", "/admin/sales/imports/", url, undo):
        assert viewer.get(path).status_code == viewer.post(path).status_code == 403
    assert "Kunde" not in signed_in("Editor", "other").get(url, follow=True).text


def test_a_saved_mapping_survives_an_added_column(editor):
    submit_mapping(editor, upload_file(editor, UNMAPPED_FILE), **UNMAPPED_FORM_DATA, date_order="dmy")
    url = upload_file(editor, b"Ort;Kunde;Summe;Tag\nBonn;bo@example.com;7,50;5/4/2025\n")
    assert "7.50 EUR" in submit_mapping(editor, url).text
    assert "remembered" not in editor.get(upload_file(editor, b"Ort;Land;Kunde\nBonn;DE;cy@example.com")).text


def test_the_header_line_can_be_chosen(editor):
    url = upload_file(editor, b"id;email;amount\n" + UNMAPPED_FILE) + "?header_line=2"
    assert "1,200.50 EUR" in submit_mapping(editor, url, **UNMAPPED_FORM_DATA, date_order="dmy").text


def test_an_ambiguous_deal_is_asked_about_and_the_answer_is_not_saved(editor):
    report = b"email,amount,date\nann@example.com,70,2025-03-02"
    submit_mapping(editor, upload_file(editor, report))
    url = upload_file(editor, report.replace(b"70", b"75"))
    assert "may be a correction" in submit_mapping(editor, url).text
    assert list(editor.get(url).context["form"].errors) == ["on_conflict"]
    submit_mapping(editor, url, on_conflict="update")
    assert Sale.objects.get().amount == 75
    assert not editor.get(upload_file(editor, report)).context["form"]["on_conflict"].value()


def test_a_partial_refund_is_shown(editor, import_sales):
    import_sales([format_row(1, refunded="30")])
    page = editor.get("/admin/sales/sale/").text
    assert "Partially refunded" in page and "30.00 USD refunded" in page


def test_spend_is_uploaded_for_a_campaign(editor, campaign):
    path = f"/admin/sales/upload/spend/?campaign={campaign.pk}"
    url = upload_file(editor, b"date,utm_campaign,spend\n2026-03-02,spring,48.20", path)
    assert "48.20 USD" in submit_mapping(editor, url, check="").text and not campaign.spend.exists()
    submit_mapping(editor, url, platform="meta")
    assert [(row.source, str(row.amount)) for row in campaign.spend.all()] == [("meta", "48.20")]
