from typing import Any, ClassVar

from landing.pages.sections.fields import Choice, Field, LongText, Text

# Each is a CSS class that sets colours which are legible together.
BACKGROUNDS = {"page": "Plain", "tint": "Tinted", "brand": "Accent", "night": "Dark"}
HEADING_FIELDS: dict[str, Field] = {
    "eyebrow": Text("Line above the heading"),
    "heading": Text("Heading", default="[Heading of this section]"),
    "intro": LongText("Line below the heading"),
}


class Section:
    """A section type. Its template is `sections/<name>.html`, and its docstring is its description in the editor."""

    title: ClassVar[str] = ""  # Empty: made from the name.
    icon: ClassVar[str] = "widgets"  # a Material Symbol, for the editor
    fields: ClassVar[dict[str, Field]] = {}
    layouts: ClassVar[dict[str, str]] = {}  # labels by CSS class; the first is the default
    default_background: ClassVar[str] = "page"
    is_unique: ClassVar[bool] = False  # at most one visible section of this type on a page
    allows_thank_you_page: ClassVar[bool] = True

    def __init__(self, name: str) -> None:
        self.name = name
        self.all_fields: dict[str, Field] = {"background": Choice("Background", BACKGROUNDS, self.default_background)}
        if self.layouts:
            self.all_fields["layout"] = Choice("Layout", self.layouts)
        self.all_fields |= self.fields

    @property
    def label(self) -> str:
        return self.title or self.name.replace("_", " ").replace("-", " ").capitalize()

    def describe(self) -> dict[str, Any]:
        """Return the JSON from which the editor builds this type's form."""
        return {
            "title": self.label,
            "description": self.__doc__ or "",
            "icon": self.icon,
            "isUnique": self.is_unique,
            "allowsThanks": self.allows_thank_you_page,
            "fields": {name: field.describe() for name, field in self.all_fields.items()},
        }

    def get_context(self, values: dict[str, Any]) -> dict[str, Any]:
        """Return further template variables. It runs while a page is served, so it must do no I/O."""
        return {}

    def get_policy(self, values: dict[str, Any]) -> dict[str, list[str]]:
        """Return the sources to add to the page's content security policy, by directive."""
        return {}
