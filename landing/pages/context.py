"""The template variables of a page's design and sections."""

from typing import Any

from django.conf.locale import LANG_INFO
from django.template.loader import select_template

from landing.campaigns.models import Revision
from landing.pages.colours import build_palette
from landing.pages.fonts import get_font
from landing.pages.images import get_image_source
from landing.pages.sections.rendering import RenderedSections, render_sections

HERO_FORM_TEMPLATE = "pages/hero_form.html"


def build_design_context(revision: Revision) -> dict[str, Any]:
    sources = {
        name: get_image_source(getattr(revision, name).name, revision.accent) for name in ("image", "logo", "favicon")
    }
    heading_font, body_font = get_font(revision.heading_font), get_font(revision.body_font)
    language = revision.variant.campaign.language.lower().partition("-")[0]
    return {
        "colours": build_palette(revision.accent, revision.background),
        "direction": "rtl" if language in LANG_INFO and LANG_INFO[language].get("bidi") else "auto",
        "heading_font": heading_font,
        "body_font": body_font,
        "fonts": {font.family: font for font in (heading_font, body_font) if font}.values(),
        "preloaded_fonts": sorted(
            {
                font.find_face(weight).url
                for font, weight in ((heading_font, 700), (body_font, 400), (body_font, 700))
                if font
            }
        ),
        "image_dimensions": (sources["image"] and sources["image"].dimensions)
        or (revision.image_width and (revision.image_width, revision.image_height)),
        "image_srcset": sources["image"].srcset if sources["image"] else "",
        **{f"{name}_url": source.url if source else "" for name, source in sources.items()},
    }


def render_page_sections(templates: list[str], revision: Revision, context: dict[str, Any]) -> RenderedSections:
    """Render the sections of the landing page if `context` has its form, and otherwise those of the thank-you page."""
    if "form" not in context:
        sections = revision.thanks_sections if "thanks_text" in context else []
        if not any(section["type"] == "footer" for section in sections):
            sections = [*sections, *(section for section in revision.sections if section["type"] == "footer")]
        return render_sections(sections, context)
    # A layout that includes pages/form.html directly always shows the form, and a page has only one.
    can_move_form = bool(revision.sections) and HERO_FORM_TEMPLATE in select_template(templates).template.source  # type: ignore[attr-defined]
    return render_sections(revision.sections, context | {"can_move_form": can_move_form})
