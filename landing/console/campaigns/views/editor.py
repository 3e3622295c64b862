"""The variant editor, its live preview, and the templates that a new variant starts from."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template import TemplateDoesNotExist, TemplateSyntaxError
from django.views.decorators.clickjacking import xframe_options_sameorigin

from landing.campaigns import combinations
from landing.campaigns.models import Campaign, Revision, Variant
from landing.console.campaigns.forms.elements import COLUMN_CONTROLS
from landing.console.campaigns.forms.variant import VariantForm
from landing.console.campaigns.views.common import get_form_arguments, render_campaign_page
from landing.console.campaigns.views.external import edit_external_variant
from landing.core.documents import Document, render_message
from landing.core.formatting import format_count
from landing.pages import layouts, rendering, starters
from landing.pages.placeholders import find_placeholders
from landing.pages.sections.registry import list_section_types
from landing.pages.sections.rendering import BrokenSectionError
from landing.pages.sections.validation import MAX_SECTIONS

_SAMPLE_IMAGES = {"cover": "waves", "showcase": "dashboard", "side-by-side": "mosaic"}  # by layout


def choose_starter(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=pk)
    return render_campaign_page(
        request, "campaigns/starters.html", campaign, starters=starters.list_starters().values()
    )


def create_variant(request: HttpRequest, pk: int) -> HttpResponse:
    name = request.GET.get("template", "")
    name = name if name in starters.STARTER_NAMES else starters.BLANK
    return _handle_editor(request, starters.build_starter_revision(get_object_or_404(Campaign, pk=pk), name))


def edit_variant(request: HttpRequest, pk: int, variant_pk: int) -> HttpResponse:
    """With `?from=<number>` it opens with the content of that earlier revision."""
    revisions = Revision.objects.filter(variant=variant_pk, variant__campaign=pk).select_related("variant__campaign")
    number = request.GET.get("from", "")[:9]
    start = (revisions.filter(number=int(number)) if number.isdecimal() else revisions).last()
    if start is None:
        raise Http404
    if start.is_external:
        return edit_external_variant(request, start)
    return _handle_editor(request, start)


@xframe_options_sameorigin
def show_starter_sample(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    if name not in starters.STARTER_NAMES:
        raise Http404
    return render_draft(starters.build_starter_revision(get_object_or_404(Campaign, pk=pk), name)).to_response()


@xframe_options_sameorigin
def show_layout_sample(request: HttpRequest, pk: int, layout: str) -> HttpResponse:
    if layout not in layouts.list_layouts():
        raise Http404
    revision = starters.build_starter_revision(get_object_or_404(Campaign, pk=pk))
    revision.layout, revision.image = layout, f"assets/illustrations/{_SAMPLE_IMAGES.get(layout, 'book')}.svg"
    return render_draft(revision).to_response()


def render_draft(revision: Revision, page: str = "landing") -> Document:
    """Render the "landing" or "thanks" page of an unsaved revision, or the error of a broken template."""
    options: dict[str, Any] = {"tags": "", "is_draft": True}
    try:
        if page == "thanks":
            download_url = "#" if revision.variant.campaign.file else ""
            return rendering.render_thank_you_page(revision, download_url=download_url, **options)
        return rendering.render_landing_page(revision, "", noindex=True, **options)
    except (TemplateSyntaxError, TemplateDoesNotExist) as error:
        return render_message("This layout is broken", str(error))
    except BrokenSectionError as error:
        return render_message("This page cannot be shown", str(error))


def _handle_editor(request: HttpRequest, start: Revision) -> HttpResponse:
    """A POST with `preview` returns JSON. One with `restore` redisplays a draft that the browser kept."""
    form, campaign = VariantForm(start, *get_form_arguments(request)), start.variant.campaign
    draft_key = f"{campaign.pk}-{form.variant.pk or 'new'}"
    if "preview" in request.POST:
        draft = form.build_draft()
        errors = {name: str(found[0]) for name, found in form.errors.items() if name != "fields"} | form.value_errors
        # The option to show of each element is posted as `show:<element id>`.
        keys = {element["id"]: request.POST.get(f"show:{element['id']}") for element in draft.elements}
        combination = combinations.encode_combination(draft, keys)
        return JsonResponse(
            {
                "html": render_draft(combinations.apply_combination(draft, combination), request.POST["preview"]).html,
                "errors": errors,
                "placeholders": find_placeholders(draft),
                "elements": combinations.get_elements(draft),
                "shown": combinations.decode_combination(draft, combination),
                "fields": [[field["name"], field["label"]] for field in draft.fields if field["name"] != "email"],
            }
        )
    if "restore" not in request.POST and (variant := form.save_if_valid(request.user.get_username())):
        messages.success(request, f"{variant.name} is saved.")
        placeholder_count = sum(map(len, find_placeholders(form.instance).values()))
        if placeholder_count and variant.status != Variant.Status.DRAFT:
            messages.warning(request, f"{variant.name} still shows {format_count(placeholder_count, 'placeholder')}.")
        return redirect(f"{campaign.get_absolute_url()}?saved={draft_key}")
    revisions = (
        form.variant.revisions.reverse().only("variant", "number", "baseline_number", "created_at", "author")
        if form.variant.pk
        else []
    )
    form.is_valid()
    config = {
        "types": {name: section_type.describe() for name, section_type in list_section_types().items()},
        "maxSections": MAX_SECTIONS,
        "errors": form.value_errors,
        "brand": form.brand and form.brand.get_design(),
        "footerLinks": form.brand.footer_links if form.brand else [],
        "columnControls": COLUMN_CONTROLS,
        "lockedKeys": {each["id"]: [option["key"] for option in each["options"]] for each in form.locked_elements},
        "draftKey": draft_key,
        "isBound": form.is_bound,
    }
    return render_campaign_page(
        request, "campaigns/editor.html", campaign, form=form, revisions=revisions, config=config
    )
