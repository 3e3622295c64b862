"""A revision as HTML, with the content security policy that fits it."""

from typing import Any

from django.template.loader import render_to_string
from django.utils.csp import CSP
from django.utils.safestring import SafeString

from landing.campaigns.models import Revision
from landing.core.documents import Document, build_document, render_message
from landing.pages import consent, third_party_tags
from landing.pages.context import build_design_context, render_page_sections
from landing.pages.forms import LeadForm
from landing.pages.markdown import render_markdown
from landing.pages.personalization import PageTemplate
from landing.pages.phrases import get_phrases
lazy from landing.pages.uploaded.rendering import render_uploaded_page


def render_landing_page(revision: Revision, ticket: str, form: LeadForm | None = None, **context: Any) -> Document:
    """`revision` may be unsaved, for a preview, as long as it has a variant and that has a campaign."""
    if revision.uploaded_page_id:
        return render_uploaded_page(revision, ticket, form or LeadForm(revision), **context)
    if revision.url:  # Only a preview comes here: visitors are redirected.
        return render_message("A page on another site", revision.url)
    campaign = revision.variant.campaign
    parts: dict[str, Any] = {
        "form": form or LeadForm(revision),
        "ticket": ticket,
        "consent": consent.sign_consent_text(campaign),
        "text": render_markdown(revision.text),
        "canonical_url": campaign.url,
        "social_image_url": f"{campaign.origin}/{campaign.social_image.name}" if campaign.social_image else "",
    }
    # A layout that an engineer has removed must not take the page down.
    return render_page([f"layouts/{revision.layout}.html", "layouts/split.html"], revision, **parts | context)


def render_thank_you_page(revision: Revision, **context: Any) -> Document:
    context = {
        "thanks_text": render_markdown(revision.thanks_text),
        "next_url": revision.variant.campaign.next_url,
    } | context
    return render_page(
        ["pages/confirm.html" if context.get("is_waiting") else "pages/thanks.html"], revision, noindex=True, **context
    )


def render_page(
    templates: list[str], revision: Revision, tags: str | None = None, query: str | None = "", **context: Any
) -> Document:
    """Render a page in the revision's design.

    `tags` is the admin's HTML for it, by default the analytics tag. The query string `query` fills the keywords;
    with None their placeholders stay, for a PageTemplate that is cached.
    """
    campaign = revision.variant.campaign
    tags = campaign.analytics_tag if tags is None else tags
    context |= {
        "campaign": campaign,
        "revision": revision,
        "variant_key": revision.variant.key,
        "phrases": get_phrases(campaign),
        **build_design_context(revision),
    }
    sections = context["sections"] = render_page_sections(templates, revision, context)
    if tags:
        origins = [
            *campaign.tag_origins.split(),
            *third_party_tags.find_tag_origins(tags),
            *sections.policy.get("frame-src", []),
        ]
        context["tags"] = third_party_tags.render_policy_element(campaign, origins) + SafeString(tags)
    html: str = render_to_string(templates, context)
    if query is not None:
        html = PageTemplate(html).render(query).decode()
    if tags:
        return third_party_tags.build_tagged_document(html)
    # Lighthouse fetches robots.txt under the page's policy, and lowers the SEO score if that is blocked.
    return build_document(html, {"connect-src": [CSP.SELF], **sections.policy})
