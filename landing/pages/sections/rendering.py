"""Renders a list of sections: their HTML, the CSS of their types, and what they add to the content security policy."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from django.template import TemplateDoesNotExist
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from landing.pages.sections.fields import clean_values
from landing.pages.sections.registry import list_section_types
from landing.pages.sections.validation import SectionData

logger = logging.getLogger(__name__)


@dataclass
class RenderedSections:
    body: list[SafeString] = field(default_factory=list)
    footer: str = ""
    styles: dict[str, str] = field(default_factory=dict)  # CSS by section type
    policy: dict[str, list[str]] = field(default_factory=dict)
    has_form: bool = False

    def __bool__(self) -> bool:
        return bool(self.body or self.footer)


def render_sections(sections: list[SectionData], context: dict[str, Any]) -> RenderedSections:
    """A section whose type is missing or broken is left out. With `is_draft` in `context`, its error is raised."""
    result, section_types = RenderedSections(), list_section_types() if sections else {}
    for section in sections:
        section_type = section_types.get(section["type"])
        if section_type is None or section.get("hidden"):
            continue
        name, template = section_type.name, f"sections/{section_type.name}.html"
        # The type's fields may have changed since the section was stored.
        values = clean_values(section_type.all_fields, section, "", {}) | {"id": section["id"], "type": name}
        try:
            surface = getattr(context["colours"], values["background"], context["colours"].page)
            variables = {"section": values, "is_dark": surface.is_dark}
            content = render_to_string(template, context | variables | section_type.get_context(values))
            policy = section_type.get_policy(values)
            if name not in result.styles:
                with suppress(TemplateDoesNotExist):  # The partial is optional.
                    result.styles[name] = render_to_string(f"{template}#style", context)
        except Exception as error:
            if context.get("is_draft"):
                raise BrokenSectionError(f"The section “{section_type.label}” is broken: {error}") from error
            logger.exception("The section type %s could not be rendered.", name)
            continue
        html = render_to_string("pages/section.html", {"section": values, "content": content})
        if name == "footer":
            result.footer = html
        else:
            result.body.append(html)
        result.has_form |= name == "form"
        for directive, sources in policy.items():
            result.policy[directive] = list(dict.fromkeys([*result.policy.get(directive, []), *sources]))
    return result


class BrokenSectionError(Exception):
    """An operator's section class or template raised an exception."""
