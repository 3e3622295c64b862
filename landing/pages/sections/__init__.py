"""The sections of a page. This module is what an operator's own section type imports; see docs/layouts.md."""

from landing.pages.sections.base import HEADING_FIELDS, Section
from landing.pages.sections.fields import Choice, Icon, Image, Items, Link, LongText, Markdown, Text

__all__ = ["HEADING_FIELDS", "Choice", "Icon", "Image", "Items", "Link", "LongText", "Markdown", "Section", "Text"]
