"""Uploads a file of stages. It is parsed in the request and never stored; a job applies the changes."""

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse

from landing.campaigns.models import Campaign
from landing.core.views import render_admin_page
from landing.leads.views.lead_list import redirect_to_job
from landing.sales import jobs, parsers, stage_imports

MAX_UPLOAD_BYTES = 20 * 2**20  # about 50,000 rows of a lead export


class StageUploadForm(forms.Form):
    file = forms.FileField(label="CSV or Excel file", widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}))
    campaign = forms.ModelChoiceField(Campaign.objects, empty_label="All", required=False)
    email = forms.CharField(label="Email column", max_length=200, required=False, help_text="Empty: detected.")
    stage = forms.CharField(label="Stage column", max_length=200, required=False, help_text="Empty: detected.")
    date = forms.CharField(label="Date column", max_length=200, required=False, help_text="Empty: detected.")
    date_order = forms.ChoiceField(
        choices=[("", "Detect"), ("dmy", "Day first"), ("mdy", "Month first"), ("ymd", "Year first")], required=False
    )
    sheet = forms.CharField(max_length=200, required=False, help_text="Of a workbook with several.")

    @property
    def option_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name != "file"]

    def clean(self) -> None:
        if self.errors:
            return
        values, campaign = self.cleaned_data, self.cleaned_data["campaign"]
        if values["file"].size > MAX_UPLOAD_BYTES:
            self.add_error("file", f"The file is over {MAX_UPLOAD_BYTES >> 20} MB. Split it, or export fewer columns.")
            return
        options = parsers.ParseOptions(
            columns={name: values[name] for name in ("email", "stage", "date") if values[name]},
            date_order=values["date_order"],
            sheet=values["sheet"] or None,
            time_zone=campaign.time_zone if campaign else settings.TIME_ZONE,
        )
        try:
            self.plan = stage_imports.plan_stage_import(
                values["file"].read(), options, campaign.slug if campaign else ""
            )
        except parsers.ParseError as error:
            self.add_error("file", f"{error.message} Nothing was imported.")


def import_stages(request: HttpRequest) -> HttpResponse:
    form = StageUploadForm(request.POST or None, request.FILES or None, label_suffix="")
    if form.is_valid():
        rows = [(update.lead_id, update.stage, update.at and update.at.isoformat()) for update in form.plan.updates]
        return redirect_to_job(request, jobs.import_stages, "Import stages", rows=rows, notes=form.plan.notes)
    return render_admin_page(request, "sales/import_stages.html", {"title": "Stages", "tab": "import", "form": form})
