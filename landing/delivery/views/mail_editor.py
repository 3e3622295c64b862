"""Edits, previews and tests a campaign's mails to its leads."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from landing.campaigns.models import Campaign
from landing.core.views import render_admin_page
from landing.delivery import jobs, selectors
from landing.delivery.lead_mails import LEAD_MAIL_LABELS, get_mail_text
from landing.jobs.services import start_job
from landing.pages.fields import EmailField


class MailForm(forms.Form):
    subject = forms.CharField(max_length=200, required=False)
    body = forms.CharField(
        max_length=5000,
        required=False,
        widget=forms.Textarea({"rows": 9}),
        help_text="Plain text, above the button. Leave a field empty for its default, in the campaign’s language.",
    )


class TestRecipientForm(forms.Form):
    recipient = EmailField(label="Test recipient")


def edit_mail(request: HttpRequest, campaign_id: int, kind: str) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=campaign_id)
    if kind not in LEAD_MAIL_LABELS:
        raise Http404
    edited = campaign.mail_texts.get(kind, {})
    form = MailForm(request.POST if request.method == "POST" else None, initial=edited)
    is_test = "test" in request.POST
    initial = {"recipient": request.POST.get("recipient", getattr(request.user, "email", ""))}
    test_form = TestRecipientForm(request.POST if is_test else None, initial=initial, use_required_attribute=False)
    if form.is_valid():
        edited = form.cleaned_data
        if test_form.is_valid() or "save" in request.POST:
            with transaction.atomic():
                row = Campaign.objects.select_for_update(no_key=True).filter(pk=campaign.pk)
                row.update(mail_texts=row.get().mail_texts | {kind: edited})
            if not is_test:
                messages.success(request, "Saved.")
                return redirect(request.path)
            arguments = {"campaign_id": campaign.pk, "mail_kind": kind} | test_form.cleaned_data
            link = ("Back to the mail", request.path)
            return redirect(start_job(jobs.send_test_mail, "Send a test mail", request.user, link, **arguments))
    revision = selectors.get_sample_revision(campaign)
    default = get_mail_text(kind, campaign, revision, {})
    form.fields["subject"].widget.attrs["placeholder"] = default.subject
    form.fields["body"].widget.attrs["placeholder"] = default.body
    context = {
        "title": f"{LEAD_MAIL_LABELS[kind]} mail of {campaign}",
        "campaign": campaign,
        "form": form,
        "test_form": test_form,
        "text": get_mail_text(kind, campaign, revision, edited),
    }
    return render_admin_page(request, "delivery/mail_editor.html", context)
