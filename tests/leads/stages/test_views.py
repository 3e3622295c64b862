import csv
import io
import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from landing.leads import privacy
from landing.leads.models import Lead, ReportedStage, Review, StageChange, StageName
from landing.leads.stages.services import StageUpdate, report_stages
from tests.sales.factories import make_lead

LIST_URL = "/admin/leads/lead/"


def get_stages():
    return list(Lead.objects.order_by("pk").values_list("stage", flat=True))


def test_stage_is_set_in_bulk_then_filtered_and_exported(campaign, editor, finish):
    leads = [make_lead(campaign, f"p{index}@example.com") for index in range(3)]
    data = {"decision": "stage", "lead": [leads[0].pk]}
    assert "Choose a stage first" in editor.post(f"{LIST_URL}review/", data, follow=True).text
    page = editor.post(f"{LIST_URL}review/", data | {"stage": "qualified", "stay": ""}, follow=True)
    assert "Qualified, in the admin (" in page.text
    data = {"decision": "stage", "stage": "disqualified", "all_up_to": leads[1].pk}
    finish(editor.post(f"{LIST_URL}review/?stage=new", data))
    assert get_stages() == ["qualified", "disqualified", "new"]
    assert [lead for lead, _ in editor.get(f"{LIST_URL}?stage=disqualified").context["rows"]] == [leads[1]]
    call_command("export_leads", campaign.slug, stdout=(output := io.StringIO()))
    assert [row["stage"] for row in csv.DictReader(io.StringIO(output.getvalue()))] == get_stages()


def test_uploaded_names_are_mapped_once(campaign, editor, finish):
    make_lead(campaign), make_lead(campaign, "bob@example.com")

    def upload_file(text):
        return editor.post(f"{LIST_URL}stages/import/", {"file": SimpleUploadedFile("crm.csv", text.encode())})

    assert "No column was found for: stage" in upload_file("Email,Owner\nann@example.com,Cy").text
    job = finish(upload_file("Email;Lead Status\nANN@example.com;Demo <booked>\nnobody@example.com;Won"))
    assert "Matched no lead: 1 row" in job.result["summary"]
    assert "Demo &lt;booked&gt;" in editor.get(job.result["url"]).text
    finish(editor.post(job.result["url"], {f"name-{StageName.objects.get(stage='').pk}": "qualified"}))
    finish(upload_file("Email,Stage\nbob@example.com,demo <Booked>"))
    assert get_stages() == ["qualified", "qualified"]


def test_export_and_erasure_cover_the_history(campaign):
    lead = make_lead(campaign)
    report_stages([StageUpdate(lead.pk, "Opportunity")], "hubspot")
    (exported,) = json.loads(privacy.export_person_json(lead.email))["leads"]
    assert [(change["stage"], change["source"]) for change in exported["stage_history"]] == [("qualified", "hubspot")]
    assert exported["reported_stages"][0]["stage"] == "Opportunity"
    privacy.erase_person(lead.email)
    assert not StageChange.objects.exists() and not ReportedStage.objects.exists()
    assert Review.objects.values_list("lead", "stage").get() == (None, "qualified")
