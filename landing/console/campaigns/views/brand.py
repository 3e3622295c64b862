from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect

from landing.campaigns.exceptions import InvalidTransitionError
from landing.campaigns.models import Campaign, Variant
from landing.console.campaigns.forms.brand import BrandForm
from landing.console.campaigns.views.common import get_form_arguments
from landing.console.campaigns.views.editor import render_draft
from landing.core.views import render_admin_page
from landing.pages import starters
from landing.pages.sections.builtin import FOOTER_LINKS

SAMPLE_STARTER = "demo-request"


def edit_brand(request: HttpRequest) -> HttpResponse:
    form = BrandForm(*get_form_arguments(request))
    is_valid, brand = form.is_valid(), form.instance
    if "preview" in request.POST:
        revision = starters.build_revision(starters.list_starters()[SAMPLE_STARTER].revision | brand.get_design())
        revision.variant = Variant(campaign=Campaign(**brand.get_campaign_defaults()))
        revision.sections = starters.set_footer_links(revision.sections, brand.footer_links)
        return JsonResponse({"html": render_draft(revision).html, "errors": form.value_errors})
    if is_valid:
        try:
            form.save_and_apply(request.user.get_username())
        except InvalidTransitionError as error:
            form.add_error("campaigns", str(error))
        else:
            messages.success(request, "The brand is saved. New campaigns start with it.")
            return redirect(request.path)
    config = {"footerLinks": FOOTER_LINKS.describe(), "errors": form.value_errors}
    return render_admin_page(request, "campaigns/brand.html", {"title": "Brand", "form": form, "config": config})
