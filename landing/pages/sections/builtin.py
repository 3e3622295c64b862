"""The built-in section types. Text in square brackets is a placeholder, of which publishing warns."""

from typing import Any

from django.utils.safestring import SafeString

from landing.core.documents import hash_sources
from landing.pages import videos
from landing.pages.sections.base import HEADING_FIELDS, Section
from landing.pages.sections.fields import Field, Icon, Image, Items, Link, LongText, Markdown, Text, VideoLink


def _build_button_fields(label: str = "") -> dict[str, Field]:
    return {
        "button": Text("Button text", default=label),
        "url": Link("Button link", help_text="Leave it empty, and the button leads to the form."),
    }


FOOTER_LINKS = Items("Link", {"label": Text("Text"), "url": Link("Link")}, initial_count=0)


class Logos(Section):
    """Customers, partners or integrations."""

    icon = "apps"
    layouts = {"row": "Grey row", "tiles": "Colour tiles"}
    fields = {
        "heading": Text("Heading", default="Trusted by teams at"),
        "items": Items("Logo", {"name": Text("Company", default="[Customer]"), "image": Image("Logo")}, 24, 5),
    }


class Benefits(Section):
    """A few reasons to act, each with an icon."""

    icon = "grid_view"
    layouts = {"cards": "Cards", "plain": "Columns", "side": "Beside the heading"}
    fields = HEADING_FIELDS | {
        "items": Items(
            "Benefit",
            {
                "title": Text("Title", default="[Benefit]"),
                "text": LongText("Text", default="[What the reader gains, in a sentence or two.]"),
                "icon": Icon(),
            },
        )
    }


class TextImage(Section):
    """One point, with a photo or a screenshot."""

    title, icon = "Text with image", "art_track"
    layouts = {"image-end": "Text first", "image-start": "Image first", "image-below": "Image below"}
    fields = {
        "eyebrow": HEADING_FIELDS["eyebrow"],
        "heading": HEADING_FIELDS["heading"],
        "text": Markdown("Text", default="[Make one point, and let the image prove it.]"),
        "image": Image("Image", default="assets/illustrations/chart.svg"),
        "image_alt": Text("Image description", help_text="Read aloud to people who cannot see it."),
        **_build_button_fields(),
    }


class Numbers(Section):
    """Figures that prove your point."""

    icon = "pin"
    layouts = {"row": "Row", "side": "Beside the heading"}
    fields = HEADING_FIELDS | {
        "items": Items(
            "Number",
            {"value": Text("Number", default="[00%]"), "label": Text("Label", default="[What it measures]")},
            8,
        )
    }


class Steps(Section):
    """How it works, or what happens next."""

    icon = "format_list_numbered"
    layouts = {"row": "Row", "side": "Timeline"}
    fields = HEADING_FIELDS | {
        "items": Items(
            "Step", {"title": Text("Title", default="[Step]"), "text": LongText("Text", default="[What happens.]")}
        )
    }


class Quote(Section):
    """What your customers say."""

    icon = "format_quote"
    layouts = {"large": "Large", "cards": "Cards"}
    default_background = "tint"
    fields = {
        "heading": Text("Heading"),
        "items": Items(
            "Quote",
            {
                "quote": LongText("Quote", default="[A real customer’s words, used with their permission.]"),
                "name": Text("Name", default="[Customer’s name]"),
                "role": Text("Job title and company", default="[Job title, company]"),
                "image": Image("Photo"),
            },
            initial_count=1,
        ),
    }


class Video(Section):
    """From YouTube, Vimeo or Wistia. Loads when clicked."""

    icon = "smart_display"
    layouts = {"wide": "Wide", "side": "Beside the heading"}
    fields = {
        "video_url": VideoLink("Video URL", help_text="On YouTube, Vimeo or Wistia."),
        "image": Image("Cover image", default="assets/illustrations/waves.svg"),
        **HEADING_FIELDS,
    }

    def get_context(self, values: dict[str, Any]) -> dict[str, Any]:
        return {"player": videos.find_player(values["video_url"]), "script": SafeString(videos.PLAYER_SCRIPT)}

    def get_policy(self, values: dict[str, Any]) -> dict[str, list[str]]:
        player = videos.find_player(values["video_url"])
        return {"script-src": hash_sources([videos.PLAYER_SCRIPT]), "frame-src": [player.origin]} if player else {}


class Pricing(Section):
    """Plans side by side."""

    icon = "sell"
    layouts = {"cards": "Cards", "rows": "Rows"}
    fields = HEADING_FIELDS | {
        "items": Items(
            "Plan",
            {
                "name": Text("Name", default="[Plan]"),
                "badge": Text("Badge", help_text="Such as “Recommended”. A plan with a badge is highlighted."),
                "price": Text("Price", default="[$00]"),
                "period": Text("After the price", default="per month"),
                "text": LongText("Description", default="[Who it is for.]"),
                "features": LongText("Features", default="[Feature]\n[Feature]", help_text="One a line."),
                **_build_button_fields("Get started"),
            },
            max_count=6,
        ),
        "note": LongText("Small print"),
    }


class Faq(Section):
    """Answers to the usual objections."""

    title, icon = "FAQ", "help"
    layouts = {"side": "Beside the heading", "narrow": "Centred"}
    fields = HEADING_FIELDS | {
        "heading": Text("Heading", default="Questions and answers"),
        "items": Items(
            "Question",
            {"question": Text("Question", default="[Question?]"), "answer": Markdown("Answer", default="[Answer.]")},
            max_count=30,
        ),
    }


class Speakers(Section):
    """Speakers, authors or your team."""

    icon = "groups"
    layouts = {"cards": "Cards", "side": "Beside the heading"}
    fields = HEADING_FIELDS | {
        "heading": Text("Heading", default="Your speakers"),
        "items": Items(
            "Person",
            {
                "name": Text("Name", default="[Speaker’s name]"),
                "role": Text("Job title and company", default="[Job title, company]"),
                "text": LongText("About"),
                "image": Image("Photo"),
            },
            max_count=24,
        ),
    }


class Agenda(Section):
    """A schedule, or a table of contents."""

    icon = "schedule"
    layouts = {"side": "Beside the heading", "narrow": "Centred"}
    fields = HEADING_FIELDS | {
        "heading": Text("Heading", default="Agenda"),
        "items": Items(
            "Entry",
            {
                "time": Text("Time or number", default="[10:00]"),
                "title": Text("Title", default="[Topic]"),
                "text": LongText("Text"),
            },
            max_count=30,
        ),
    }


class CallToAction(Section):
    """A heading and one button."""

    icon = "ads_click"
    layouts = {"inset": "Panel", "band": "Full width", "row": "Row"}
    default_background = "brand"
    fields = HEADING_FIELDS | _build_button_fields("Get started")


class Form(Section):
    """Moves the form here. The hero gets a button."""

    icon = "edit_note"
    layouts = {"side": "Beside the text", "narrow": "Centred"}
    default_background = "tint"
    is_unique, allows_thank_you_page = True, False
    fields = HEADING_FIELDS | {"text": Markdown("Text")}


class PlainText(Section):
    """Paragraphs, lists and links."""

    title, icon = "Text", "notes"
    layouts = {"article": "Article", "side": "Beside the heading", "centred": "Centred"}
    fields = HEADING_FIELDS | {"text": Markdown("Text", default="[Your text.]")}


class Footer(Section):
    """Your name, address and legal links."""

    icon = "call_to_action"
    layouts = {"row": "Row", "centred": "Centred"}
    is_unique = True
    fields = {"text": LongText("Text", help_text="Such as your address."), "items": FOOTER_LINKS}

    def get_context(self, values: dict[str, Any]) -> dict[str, Any]:
        return {"urls": [item["url"] for item in values["items"]]}


# The names are stored in Revision.sections.
BUILTIN_TYPES: dict[str, type[Section]] = {
    "logos": Logos,
    "benefits": Benefits,
    "text_image": TextImage,
    "numbers": Numbers,
    "steps": Steps,
    "quote": Quote,
    "video": Video,
    "pricing": Pricing,
    "faq": Faq,
    "speakers": Speakers,
    "agenda": Agenda,
    "call_to_action": CallToAction,
    "form": Form,
    "text": PlainText,
    "footer": Footer,
}
