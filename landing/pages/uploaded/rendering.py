"""An uploaded page as it is served: with its forms taken over, and the policy that its revision allows."""

from typing import Any

from django.template.loader import render_to_string
from django.utils.csp import CSP
from django.utils.html import format_html, format_html_join
from selectolax.lexbor import LexborHTMLParser

from landing.campaigns.models import Revision
from landing.core.documents import BASE_POLICY, Document, build_headers
from landing.pages import consent, third_party_tags
from landing.pages.colours import build_palette
from landing.pages.forms import LeadForm
from landing.pages.personalization import PageTemplate
from landing.pages.uploaded import dom, scripts
from landing.pages.uploaded.detection import BLOCK_ATTRIBUTE, FORM_ATTRIBUTE
from landing.pages.uploaded.takeover import ERROR_STYLE, take_over_form

OWN_FORM = "own"  # the index of the form that we insert

_BANNER_STYLE = f"{ERROR_STYLE};position:fixed;z-index:2147483647;inset:auto 1rem 1rem;padding:.75rem;text-align:center"


def render_uploaded_page(
    revision: Revision, token: str, form: LeadForm, tags: str | None = None, query: str | None = "", **context: Any
) -> Document:
    """The arguments are those of `render_landing_page`. With no `token` it is a preview."""
    page, campaign, settings = revision.uploaded_page, revision.variant.campaign, revision.external
    assert page is not None
    document = LexborHTMLParser(page.html if settings["allows_scripts"] else scripts.remove_scripts(page.html))
    _take_over_forms(document, revision, token, form)
    root, head, body = document.root, document.head, document.body
    assert root is not None and head is not None and body is not None
    body.attrs["data-variant"] = revision.variant.key
    # A form may be in a dialog that is closed again, so the first error is also shown where it cannot be missed.
    if message := next((errors[0] for errors in form.errors.values()), context.get("notice")):
        body.insert_child(dom.parse_element(format_html('<p role="alert" style="{}">{}</p>', _BANNER_STYLE, message)))

    tags = campaign.analytics_tag if tags is None else tags
    head_start = '<meta charset="utf-8">' + ('<meta name="robots" content="noindex">' if not token else "")
    if tags or settings["allows_scripts"]:
        origins = [*settings["origins"], *campaign.tag_origins.split(), *third_party_tags.find_tag_origins(tags)]
        head_start += third_party_tags.render_policy_element(
            campaign,
            origins,
            own_sources=[f"*:*/{page.asset_prefix}"],
            form_targets=[] if token else ["*:*/admin/preview/", "*:*/preview/"],
            allows_any_media=bool(tags),
        )
        head_start += f"<script>{render_to_string('pages/uploaded/takeover.js')}</script>"
        headers = third_party_tags.build_tagged_document("").headers
        if not token:  # A preview may stand in a frame of the admin, which its scripts must not reach.
            headers["Content-Security-Policy"] += "; sandbox allow-scripts allow-forms allow-popups"
    else:
        sources = [CSP.SELF, CSP.UNSAFE_INLINE, "data:", *settings["origins"]]
        headers = build_headers(
            {"default-src": sources, "script-src": [CSP.NONE], "form-action": [CSP.SELF], **BASE_POLICY}
        )
    # The head is assembled as text, so that the policy comes first whatever the page holds.
    doctype = "<!doctype html>" if page.findings["has_doctype"] else ""
    attributes = format_html_join("", ' {}="{}"', ((name, value or "") for name, value in root.attributes.items()))
    html = f"{doctype}<html{attributes}><head>{head_start}{tags}{head.inner_html}</head>{body.html}</html>"
    return Document(html if query is None else PageTemplate(html).render(query).decode(), headers)


def _take_over_forms(document: LexborHTMLParser, revision: Revision, token: str, form: LeadForm) -> None:
    campaign, forms = revision.variant.campaign, revision.external["forms"]
    if OWN_FORM in forms:
        _insert_own_form(document, revision)
    # A sandboxed preview sends the admin's cookie only with a GET.
    is_sandboxed = not token and revision.external["allows_scripts"]
    context = {
        "campaign": campaign,
        "revision": revision,
        "phrases": form.phrases,
        "ticket": token,
        "consent": consent.sign_consent_text(campaign),
        "consent_html": form.consent_html,
        "method": "get" if is_sandboxed else "post",
        "action": "?step=1",
    }
    sent_index = form.index if form.index in forms else next(iter(forms))
    for index, specs in forms.items():
        if element := document.css_first(f'form[{FORM_ATTRIBUTE}="{index}"]'):
            sent_form = form if form.is_bound and index == sent_index else None
            take_over_form(element, specs, sent_form, context | {"index": index})


def _insert_own_form(document: LexborHTMLParser, revision: Revision) -> None:
    context = {
        "revision": revision,
        "label": revision.external["forms"][OWN_FORM][0]["label"],
        "colours": build_palette(revision.accent, revision.background),
    }
    element = dom.parse_element(render_to_string("pages/uploaded/form.html", context))
    if block := document.css_first(f'[{BLOCK_ATTRIBUTE}="{revision.external["position"]}"]'):
        block.insert_after(element)
    elif document.body is not None:
        document.body.insert_child(element)
