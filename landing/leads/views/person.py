"""Export or erase a person. Every step is a POST, which keeps the email address out of access logs."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from landing.core.views import render_admin_page
from landing.leads import privacy


class PersonForm(forms.Form):
    email = forms.CharField(label="Email address", max_length=254)

    def clean_email(self) -> str:
        try:
            return privacy.parse_email_address(self.cleaned_data["email"])
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error


def manage_person(request: HttpRequest) -> HttpResponse:
    form = PersonForm(request.POST if request.method == "POST" else None, label_suffix="")
    context: dict[str, Any] = {"title": "Export or erase a person", "form": form}
    if form.is_valid():
        email = form.cleaned_data["email"]
        if "export" in request.POST:
            headers = {"Content-Disposition": 'attachment; filename="person.json"'}
            return HttpResponse(privacy.export_person_json(email), "application/json; charset=utf-8", headers=headers)
        if "erase" in request.POST and request.POST.get("sure"):
            privacy.erase_person(email)
            messages.success(request, "The person was erased. The campaigns' totals have not changed.")
            return redirect(request.path)
        leads = privacy.get_leads_by_email(email).select_related("campaign")
        context |= {"email": email, "kept": list(privacy.count_person_records(email).items()), "leads": leads}
    return render_admin_page(request, "leads/person.html", context)
