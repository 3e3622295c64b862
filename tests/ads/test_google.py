import base64
import csv
import io
import re
from datetime import datetime

from django.core.management import call_command
from django.db.models import F

from landing.leads import privacy, services
from landing.leads.models import Lead, Submission
from landing.leads.stages.services import StageUpdate, set_stages
from landing.rewards.models import Visit
from tests.sales.factories import get_time


def export_rows(campaign):
    call_command("export_conversions", campaign.slug, "--format", "google", stdout=(output := io.StringIO()))
    header, *rows = csv.reader(io.StringIO(output.getvalue()))
    assert ",".join(header) == "Google Click ID,Conversion Name,Conversion Time,Conversion Value,Conversion Currency"
    return rows


def test_file_has_distinct_stable_rows_after_the_click(campaign, convert):
    lead = convert("ann@example.com", "?gclid=Cj0-A_b", "1200.50", "80")
    rows = export_rows(campaign)
    assert [(*row[:2], *row[3:]) for row in rows] == [
        ("Cj0-A_b", "Qualified lead", "", ""),
        ("Cj0-A_b", "Sale", "1200.50", "EUR"),
        ("Cj0-A_b", "Sale", "80.00", "EUR"),
    ]
    assert len({tuple(row[:3]) for row in rows}) == 3
    assert all(datetime.strptime(row[2], "%Y-%m-%d %H:%M:%S%z") > lead.created_at for row in rows)

    # Neither a later click nor a later stage changes a row, which Google would count again.
    later = {"created_at": get_time(10_000), "tags": {"gclid": "later"}}
    Submission.objects.create(lead=lead, revision=lead.revision, **later)
    Lead.objects.update(tags=later["tags"])
    set_stages([StageUpdate(lead.pk, "won", get_time(0))], "deal")
    assert export_rows(campaign) == rows


def test_ineligible_leads_never_go_out(campaign, convert):
    convert("ok@example.com", "?gclid=ok")
    convert("organic@example.com", "?fbclid=other", "10")
    convert("formula@example.com", "?gclid=%3Dsum(1)", "10")
    services.mark_as_spam(convert("spam@example.com", "?gclid=spam", "10"))
    privacy.erase_person(convert("erased@example.com", "?gclid=erased", "10").email)
    Lead.objects.filter(pk=convert("simulated@example.com", "?gclid=simulated", "10").pk).update(is_simulated=True)
    set_stages([StageUpdate(convert("bad@example.com", "?gclid=bad").pk, "disqualified")], "admin")
    Visit.objects.filter(visitor=convert("old@example.com", "?gclid=old").visitor).update(at=F("at") - 91 * 86_400)
    assert [row[0] for row in export_rows(campaign)] == ["ok"]


def test_url_is_off_until_switched_on_and_needs_the_password(campaign, convert, editor, client):
    convert("ann@example.com", "?gclid=abc")
    screen, url = "/admin/sales/ad-platforms/", f"/conversions/{campaign.pk}/google.csv"

    def fetch_file(credentials):
        return client.get(url, headers={"Authorization": f"Basic {base64.b64encode(credentials.encode()).decode()}"})

    editor.post(screen, {"save": "", "qualified_name": "SQL, offline", "sale_name": "Deal"})
    assert fetch_file("leadgen:").status_code == 404
    password = re.search(r"data-password>(\w+)", editor.post(screen, {"enable": ""}, follow=True).text)[1]
    assert password not in editor.get(screen).text
    rejected = [client.get(url), fetch_file("leadgen:wrong"), client.get(url, headers={"Authorization": "Basic é"})]
    assert [(response.status_code, "WWW-Authenticate" in response) for response in rejected] == [(401, True)] * 3
    file = fetch_file(f"leadgen:{password}").text
    assert 'abc,"SQL, offline",' in file
    assert editor.get(f"{screen}{campaign.pk}/google.csv").text == file
    editor.post(screen, {"disable": ""})
    assert fetch_file(f"leadgen:{password}").status_code == 404
