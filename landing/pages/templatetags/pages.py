"""Tags for layouts and sections. See docs/layouts.md."""

from django import template
from django.forms.utils import flatatt
from django.utils.html import format_html
from django.utils.safestring import SafeString

from landing.pages.icons import ICONS
from landing.pages.images import get_image_source
from landing.pages.markdown import render_markdown

register = template.Library()
register.filter("markdown", render_markdown)


@register.simple_tag(name="image", takes_context=True)
def render_image(
    context: template.Context, name: str, alt: str = "", sizes: str = "100vw", loading: str = "lazy"
) -> str:
    """Render an `<img>` with its dimensions and renditions. `sizes` is the HTML attribute: the displayed width."""
    source = get_image_source(str(name or ""), context["revision"].accent)
    if source is None:
        return ""
    attributes = {"src": source.url, "alt": alt} | (
        {"loading": "lazy"} if loading == "lazy" else {"fetchpriority": "high"}
    )
    if source.dimensions:
        attributes |= {"width": str(source.dimensions[0]), "height": str(source.dimensions[1])}
    if source.srcset:
        attributes |= {"srcset": source.srcset, "sizes": sizes}
    return format_html("<img{}>", flatatt(attributes))


@register.simple_tag(name="icon")
def render_icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="{}"/></svg>', ICONS.get(name, "")
    )
